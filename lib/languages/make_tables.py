"""Writes the tables here from Debian's iso-codes, unicode-cldr-core, unicode-data and
liblangtag-common.

languages.tsv is sorted by its first column. A row of six cells is a language: its BCP 47 tag, its
ISO 639-3 code, the language that it is commonly filed under, FineWeb-2's code for it, its scripts
and its name. An empty code is the same as the one before it. A row of two cells is another spelling
of a tag, or another name for its language.

han.txt has the characters of simplified Chinese alone, and then those of traditional alone.
"""

import bz2
import json
import re
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).parent
ISO = Path("/usr/share/iso-codes/json")
CLDR = Path("/usr/share/unicode/cldr/common")
UNIHAN = Path("/usr/share/unicode/Unihan_Variants.txt.bz2")
IANA = Path("/usr/share/liblangtag/language-subtag-registry.xml")

# Usual among language identifiers, though CLDR does not list them.
FILED_UNDER = {
    "nb": "no", "fil": "tl", "ajp": "apc", "egl": "eml", "gom": "kok", "mww": "hmn", "pbt": "ps",
    "prs": "fa", "pst": "ps", "quy": "qu", "fuv": "ff", "sro": "sc", "zlm": "ms", "zgh": "tzm",
}  # fmt: skip
# CLDR files these under languages from which identifiers tell them apart.
KEPT_APART = {"sh", "tl", "cnr", "mnk", "knn", "spy"}
# FineWeb-2 names the individual language, and not the macrolanguage.
FINEWEB = {
    "ak": "twi", "ar": "arb", "ay": "ayr", "az": "azj", "bua": "bxr", "din": "dik", "et": "ekk",
    "ff": "fuv", "gn": "gug", "hmn": "mww", "iu": "ike", "kr": "knc", "ku": "kmr", "kv": "kpv",
    "lv": "lvs", "mg": "plt", "mn": "khk", "ms": "zsm", "ne": "npi", "no": "nob", "om": "gaz",
    "or": "ory", "ps": "pbt", "qu": "quy", "sq": "als", "sw": "swh", "tl": "fil", "uz": "uzn",
    "yi": "ydd", "zh": "cmn", "ik": "esk", "kg": "kng", "rom": "rmy", "za": "zyb", "zap": "zai",
    "egl": "eml",
}  # fmt: skip
# Common, though the standards do not give them.
OTHER_NAMES = {
    "castilian": "es", "chichewa": "ny", "farsi": "fa", "flemish": "nl", "maldivian": "dv",
    "mandarin": "cmn", "moldovan": "ro", "myanmar": "my", "oriya": "or", "sinhalese": "si",
    "slovene": "sl",
}  # fmt: skip
NOT_IN_ISO_CODES = {"isv": "Interslavic", "eml": "Emiliano-Romagnolo", "nah": "Nahuatl"}


def elements(file: str, name: str) -> list[ElementTree.Element]:
    return list(ElementTree.parse(CLDR / file).iter(name))


def likely_subtags() -> dict[str, str]:
    found = elements("supplemental/likelySubtags.xml", "likelySubtag")
    return {each.attrib["from"]: each.attrib["to"].split("_")[1] for each in found}


def scripts_by_language() -> dict[str, list[str]]:
    scripts = {tag: [script] for tag, script in likely_subtags().items()}
    for each in elements("supplemental/supplementalData.xml", "language"):
        known = scripts.setdefault(each.attrib["type"], [])
        known += [script for script in each.get("scripts", "").split() if script not in known]
    return scripts


def iso_name(language: dict[str, str]) -> str:
    return re.sub(r" \((macro|individual )language\)", "", language["name"])


def other_names(languages: dict[str, dict[str, str]], rows: dict[str, list[str]]) -> dict[str, str]:
    """ISO's names where CLDR has others, and those of languages that are filed under another."""
    taken = {rows[tag][-1] for tag in languages}
    names = {iso_name(each): tag for tag, each in languages.items() if iso_name(each) not in taken}
    common = {rows[tag][-1] for tag in languages if len(tag) == 2}
    names |= {
        rows[tag][-1]: tag for tag in languages if rows[tag][1] and rows[tag][-1] not in common
    }
    plain = {n.lower(): tag for n, tag in names.items() if re.fullmatch("[A-Za-z ]{4,}", n)}
    return plain | OTHER_NAMES


def make_rows() -> dict[str, list[str]]:
    listed = json.loads((ISO / "iso_639-3.json").read_text())["639-3"]
    listed += [{"alpha_3": code, "name": name} for code, name in NOT_IN_ISO_CODES.items()]
    languages = {e.get("alpha_2", e["alpha_3"]): e for e in listed if e.get("scope") != "S"}
    names = {
        e.attrib["type"]: e.text for e in elements("main/en.xml", "language") if len(e.attrib) == 1
    }
    common = dict(FILED_UNDER)
    spellings = {
        each[key]: tag
        for tag, each in languages.items()
        for key in ("alpha_3", "bibliographic")
        if key in each
    }
    for alias in elements("supplemental/supplementalMetadata.xml", "languageAlias"):
        code, tag = alias.attrib["type"], alias.attrib["replacement"].split("_")[0]
        if code in KEPT_APART or tag not in languages or code.startswith(("sgn", "i_", "zh_cmn_")):
            continue
        if code in languages:
            common.setdefault(code, tag)
        elif re.fullmatch(r"[a-z]{2,3}(_[a-z]+)*", code):
            spellings.setdefault(code.replace("_", "-"), tag)

    scripts = scripts_by_language()
    for locale, script in likely_subtags().items():
        tag, _, region = locale.partition("_")
        if tag in languages and len(region) == 2 and script != scripts.get(tag, [script])[0]:
            spellings[f"{tag}-{region.lower()}"] = f"{tag}-{script}"
    spellings |= {"zh-cn": "zh-Hans", "zh-sg": "zh-Hans"}

    for each in ElementTree.parse(IANA).iter("extlang"):
        prefix, code = each.findtext("prefix"), each.findtext("subtag", "")
        if prefix in languages and code in languages:
            spellings[f"{prefix}-{code}"] = code

    rows = {code: [tag] for code, tag in spellings.items() if code != tag}
    for tag, each in languages.items():
        filed = common.get(tag, "")
        rows[tag] = [
            "" if each["alpha_3"] == tag else each["alpha_3"],
            common.get(filed, filed),
            FINEWEB.get(tag, ""),
            " ".join(scripts.get(tag) or scripts.get(filed, [])),
            names.get(tag) or iso_name(each),
        ]
    return {name: [tag] for name, tag in other_names(languages, rows).items()} | rows


def han_with_variant(field: str) -> str:
    """The characters of three bytes that the other kind of Chinese always writes otherwise."""
    with bz2.open(UNIHAN, "rt") as file:
        rows = [line.split() for line in file if line.startswith("U+")]
    codes = [row[0] for row in rows if row[1] == field and row[0] not in row[2:]]
    return "".join(sorted(chr(int(code[2:], 16)) for code in codes if len(code) == len("U+4E00")))


def main() -> None:
    rows = sorted(make_rows().items())
    (HERE / "languages.tsv").write_text("".join("\t".join([k, *v]) + "\n" for k, v in rows))
    fields = ("kTraditionalVariant", "kSimplifiedVariant")
    (HERE / "han.txt").write_text("".join(han_with_variant(field) + "\n" for field in fields))


if __name__ == "__main__":
    main()
