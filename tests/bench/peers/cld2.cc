/* CLD2 with its full tables, asked for its best effort. With an argument it reads HTML. */
#include "lines.h"

#include <cld2/public/compact_lang_det.h>
#include <cld2/public/encodings.h>

static bool is_plain_text;

static const char *detect(const char *line, size_t length)
{
    const CLD2::CLDHints hints = {nullptr, nullptr, CLD2::UNKNOWN_ENCODING, CLD2::UNKNOWN_LANGUAGE};
    CLD2::Language languages[3];
    int percents[3], bytes;
    double scores[3];
    bool reliable;
    return CLD2::LanguageCode(CLD2::ExtDetectLanguageSummary(
        line, (int)length, is_plain_text, &hints, CLD2::kCLDFlagBestEffort, languages, percents,
        scores, nullptr, &bytes, &reliable));
}

int main(int argc, char **)
{
    is_plain_text = argc == 1;
    return label_lines(detect);
}
