/* eldc's C library, from the sources in its Python package. Its own command slows down on short
 * lines. */
#include "lines.h"

extern "C" {
void eldc_init(void);
const char *eldc_detect(const char *text);
}

int main()
{
    eldc_init();
    return label_lines([](const char *line, size_t) { return eldc_detect(line); });
}
