"""The prose filter, through `normalize`. The inputs are model-written."""

import base64
import hashlib
import html
import html.entities
import quopri
import random
import re
import unicodedata
import urllib.parse

import pytest
from ngram_reference import Probe

ONLY_PROSE = {"prose": "true", "form": "nfc", "case": "keep", "links": "keep", "handles": "keep"}


@pytest.fixture
def prose(lidkit):
    probe = Probe(lidkit, preprocessor={"plugin": "normalize", **ONLY_PROSE})
    return lambda text: " ".join(probe.text(text).split())


def letters(text):
    return "".join(filter(str.isalpha, text))


def test_markup_and_code_go(prose):
    for text, expected in [
        ("<P CLASS=a title='1 > 0'>Guten<br/>Tag</P>", "Guten Tag"),
        ('<!DOCTYPE html><?xml version="1.0"?><!-- a <b> -->Hej<input disabled>', "Hej"),
        ("<style>p { top: 0 }</STYLE>Hej<script src=a>if (a<b) run()</script>då", "Hej då"),
        ("<dc:title><![CDATA[Ciao]]></dc:title>", "Ciao]]>"),
        ("&lt;p class=&quot;lead&quot;&gt;P&amp;auml;iv&amp;auml;&lt;/p&gt;", "Päivä"),
        ('Hola <a href="https://example.org/cut/sho', "Hola"),
        ("Hola <script>var cut = short(", "Hola"),
        ("Тег <style> не нужен", "Тег не нужен"),
        ("Die Marke <script> lädt nichts", "Die Marke lädt nichts"),
        ('[QUOTE="Ann Lee"][b]Nej[/b][/QUOTE] [code]print it[/code]tack', "Nej tack"),
        ("[b]Bonjour[/b] [hr] [rires] tous [fous rires]", "Bonjour tous [fous rires]"),
        ("Usa `git pull` o <code>git fetch</code>\n```sh\nls `pwd`\n```\nya", "Usa o ya"),
        ("[tt]Ei[/tt] <video controls muted loop></video> ` git pull ` käy", "Ei käy"),
        ("用`git pull`更新", "用 更新"),
    ]:
        assert prose(text) == expected


def test_prose_that_looks_like_something_else_stays(prose):
    for text in [
        "if a<b and c>d, or 1 < 2 <3",
        "<<Bonjour>> <기생충> [sic] [[Wien]]",
        "don`t say it`s o`zbek, or `this' and `that', or ``this'' and ``that''",
        "R&D; AT&T; &nosuch; &#; example.org/?page=1&region=2",
        "I </3 you, 5>4; si a<b, alors c=1 et d>e",
        "50%DE REBAJA, 100%de lana, 20%accurate, x=20, A=BC, %s %d",
        "https://example.org/wiki/Caf%C3%A9%20noir?v=AB3x",
        "C# is #1, see example.org/#top",
        "USA:s val (a success) et (à l'été) y (la Saa)",
        "서울(Seoul)에 行く(笑える) فِي (مِصْرَ)",
        "ana 3a2ed ma3a7abibi iPhone15 ThisIsMyLifeNow eThekwini",
        "iPhoneом α線 5 μm می‌خواهم ខ្ញុំ\u200bទៅ",
        "mɪ ʀa u̶ 🇫🇷",
        "»Gruß« «ИГРА» «café» il a dû fa de be ca",
        "Gruß«",
    ]:
        assert prose(text) == text


def test_references_read_as_python_reads_them(prose):
    names = [name for name, text in html.entities.html5.items() if letters(text) == text[0]]
    names += ["#228;", "#x20000;", "#154;", "#1055&#1088", "#0000000228", "eacutet&eacute", "notin"]
    names += ["#0;", "#55296;", "#99999999999;", "hyphen;", "nbspa", "CloseCurlyDoubleQuote;"]
    text = ", ".join(f"&{name}" for name in names if name != "fjlig;")
    assert prose(text) == " ".join(unicodedata.normalize("NFC", html.unescape(text)).split())


def test_what_could_be_prose_is_read_when_nothing_else_is_left(prose):
    for text in ["<Hola amigos>", "<a demain>!", "`Hola amigos` 123", "@ana ```Hola amigos```"]:
        assert prose(text) == text
    assert prose("<p>`Hola`&nbsp;</p><p>&lt;amigos&gt;</p>") == "<amigos>"
    assert prose("<no subject> Hallo `git pull`") == "Hallo"
    for markup in ["<BR>", "<input disabled>", "<o:p>", "<item/>", "<item id=a>", "</item>"]:
        assert prose(markup) == ""
    assert prose("<code>git pull</code> ```sh\ngit pull\n``` 9f86d081") == ""


ENCODINGS = {
    "percent": urllib.parse.quote,
    "form": urllib.parse.quote_plus,
    "small": lambda text: re.sub("%..", lambda hex: hex[0].lower(), urllib.parse.quote(text)),
    "mail": lambda text: quopri.encodestring(text.encode()).decode(),
    "crlf": lambda text: ENCODINGS["mail"](text).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_escaped_bytes_are_decoded(prose, encoding):
    texts = [
        "Příští týden, ano",
        "Завтра будет дождь " * 4,
        "商店明天不营业" * 5,
        "unterwegs, " * 20,
    ]
    for text in texts:
        assert letters(prose(ENCODINGS[encoding](text))) == letters(text)
    for padding in range(40, 76):
        page = f'<p class="{"x" * padding}"><style>b {{ top: 0 }}</style>Schön</p>'
        assert letters(prose(ENCODINGS[encoding](page))) == "Schön"


def test_escaped_words_of_other_encodings_go(prose):
    for page in ["cp1251", "koi8-r", "gbk", "shift-jis"]:
        assert letters(prose(urllib.parse.quote("Завтра будет дождь", encoding=page))) == ""
    assert prose("Nous sommes d=E9j=E0 partis =E0 midi") == "Nous sommes partis midi"
    assert letters(prose("=?UTF-8?Q?Sch=C3=B6ne_Gr=C3=BC=C3=9Fe?=")) == "SchöneGrüße"
    assert letters(prose("=97=D0=B0=D0=B2=D1=82=D1=")) == "авт"


def test_a_word_after_a_percent_sign_is_no_escape(prose):
    for text in ["100%Baumwolle", "80%Acryl 20%Baumwolle", "50%Descuento"]:
        assert prose(text) == text


def test_an_at_sign_in_an_ending_is_a_letter(prose):
    assert prose("Querid@s niñ@s, bienvenid@!") == "Queridas niñas, bienvenida!"
    for text in ["ana@x.org", "@s", "meet@home", "5@a"]:
        assert prose(text) == text


def test_machine_strings_go(prose):
    digests = [hashlib.sha256(bytes([seed])) for seed in range(40)]
    keys = [digest.hexdigest()[:12] for digest in digests]
    keys += [base64.b64encode(digest.digest()).decode() for digest in digests]
    keys += ["0xFF", "3A:4F:AB:00", "https://example.org/with-words.php?id=9f86d081&more=words"]
    assert prose(f"Siehe {' '.join(keys)} oben") == "Siehe oben"


def test_a_dump_of_bytes_goes(prose):
    assert prose("Il lit ca fe 4f 13 7e de ad ici") == "Il lit ici"


@pytest.mark.parametrize("page", ["latin-1", "cp1252", "cp1251"])
def test_mojibake_is_read_as_it_was_meant(prose, page):
    for text in ["Bugün hava çok güzel", "Добрый день", "Καλό ταξίδι", "l’été à Nîmes"]:
        assert prose(text.encode().decode(page)) == text


def test_mojibake_is_read_where_it_has_only_letters(prose):
    for text in ["мир", "мир дом", "код", "дня", "рис"]:
        assert prose(text.encode().decode("cp1251")) == text
    for text in ["Straße", "Über", "değil", "başka", "Îles"]:
        assert prose(text.encode().decode("cp1252")) == text
    for text in ["VÍŠ", "wziął", "mąż", "Рік", "Сіль і Рідна мова", "Сёння", "Ні, Ні", "Сјај"]:
        assert prose(text) == text


def test_faces_lose_their_letters(prose):
    faces = (
        "(ノಠ益ಠ)ノ彡┻━┻ ʕ•ᴥ•ʔ ಠ_ಠ ᕕ( ᐛ )ᕗ (づ｡◕‿◕｡)づ o_O T_T ;p :DDD XD ≧ω≦ (ΦωΦ) （ｏ＾ω＾ｏ）"
    )
    for face in faces.replace("( ᐛ )", "(ᐛ)").split() + ["ᕕ( ᐛ )ᕗ"]:
        assert letters(prose(f"y danke {face} à toi")) == "ydankeàtoi"
    assert letters(prose("(´・ω・`) bonjour (´・ω・`) 1 好(^_^)")) == "bonjour好"


def test_a_word_of_one_syllable_is_no_part_of_a_face(prose):
    for text in ["네^^", "응~^^", "(^^)네(^^)", "(^o^)네", "(^^)好", "(네)", "は^^", "я^_^"]:
        assert letters(prose(text)) == letters(text).replace("o", "")
    assert letters(prose("(º 로 º)^^ (▔皿▔)")) == ""


def test_hashtags_count_only_beside_little_else(prose):
    assert prose("Bom dia #sun#beach #photo_of_the_day") == "Bom dia"
    assert prose("Bom dia#sun ＃beach") == "Bom dia"
    assert prose("#旅行#今天天气很好") == "#今天天气很好"
    assert prose("ok @someone www.example.org #GutenMorgen") == (
        "ok @someone www.example.org #Guten Morgen"
    )


def test_hashtags_beyond_ascii_count_where_they_outweigh_the_rest(prose):
    assert (
        prose("#今日のごはん #food #おうちカフェ Instagram")
        == "#今日のごはん #おうちカフェ Instagram"
    )
    assert prose("#günaydın #çokgüzel #sun repost") == "#günaydın #çokgüzel repost"
    assert prose("#NBA#今天天气很好") == "#今天天气很好"
    assert prose("What a great day #東京 #日本旅行") == "What a great day"


def test_disguised_letters_are_plain(prose):
    for text, expected in [
        ("ⓗⓞⓛⓐ 🄷🄾🄻🄰 🅗🅞🅛🅐", "hola HOLA HOLA"),
        ("ʜɪ ғʀɪᴇɴᴅs", "hi friends"),
        ("".join(f"{letter}\u0336" for letter in "не так"), "не так"),
        ("o\u0353\u033dl\u0316\u0317\u0349a\u0305", "ola"),
        ("\ufeffo\u200bl\u2060á\u200cl\xadá", "olálá"),
        ("sеnd а сору tο mе", "send a copy to me"),
        ("мoлoкo c caxapoм", "молоко с сахаром"),
        ("καλημέpα", "καλημέρα"),
    ]:
        assert prose(text) == expected


def test_clean_words_are_kept_among_any_clutter(prose):
    clutter = ["<b>", "</i>", "<!-- no -->", "[/b]", "`no`", "#no", "(^ω^)", "0xbeef", "&nbsp;"]
    generator = random.Random(1)
    words = generator.choices(["straße", "дом", "家族", "niño"], k=300)
    text = " ".join(f"{word}, {generator.choice(clutter)}" for word in words)
    assert letters(prose(text)) == "".join(words)


def test_tag_passes_over_markup_and_keeps_its_offsets(lidkit):
    text = '<p title="ä">Hyv&auml;&auml; <b>yö</b></p><script>var it</script>'
    words = lidkit.json("tag", stdin=text)["words"]
    assert [text[word["start"] : word["end"]] for word in words] == ["Hyv&auml;&auml;", "yö"]


def test_tag_cuts_no_long_line_inside_markup(lidkit):
    text = "Hallo <script>" + "var x; " * 200_000 + "</script>Welt"
    assert [row.split("\t")[0] for row in lidkit("tag", stdin=text).split("\n") if row] == [
        "Hallo",
        "Welt",
    ]
