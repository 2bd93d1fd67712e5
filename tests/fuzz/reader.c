/* libFuzzer target for every reader. The first byte picks the format, unless LIDKIT_FUZZ_FORMAT
 * names one, and the second picks the options. */
#include <lidkit/lidkit.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void use_text(LkText text)
{
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_split_words(text, words);
}

static void use_batch(const LkBatch *batch)
{
    for (size_t item = 0; item < batch->count; item++) {
        use_text(batch->texts[item]);
        if (batch->hints)
            use_text(batch->hints[item]);
    }
}

static void use_rows(const LkLayout *layout, LkBlock *block)
{
    size_t items = 0;
    for (size_t index = 0; index < block->row_count; index++) {
        const LkRow *row = &block->rows[index];
        items += row->is_item;
        if (layout->separator && row->is_item)
            use_text(lk_block_cells(block, row)[layout->column_count - 1]);
    }
    g_assert(!block->rows || items == block->batch.count);
}

static void read_blocks(const char *path, const LkReadOptions *options, LkReadFlags flags)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(LkReader) reader = lk_reader_open(path, options, flags, &error);
    g_assert(!reader != !error);
    g_autoptr(LkBlock) block = lk_block_new();
    while (!error && lk_reader_next(reader, block, &error)) {
        lk_block_parse(block, &error);
        use_batch(&block->batch);
        use_rows(lk_reader_layout(reader), block);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static const char *const columns[] = {NULL, "1", "2", "q.0"};
    static const char *const encodings[] = {NULL, NULL, "UTF-16", "SHIFT_JIS"};
    if (length < 2)
        return 0;
    const char *only_format = g_getenv("LIDKIT_FUZZ_FORMAT");
    guint choices = g_strv_length((char **)lk_data_formats()) + 1;
    LkReadOptions options = {
        .format = only_format ? only_format : lk_data_formats()[bytes[0] % choices],
        .unit = bytes[0] & 0x80 ? "word" : NULL,
        .skip_bad_rows = bytes[0] & 0x40,
        .text_column = columns[bytes[1] & 3],
        .label_column = columns[bytes[1] >> 2 & 3],
        .hint_column = columns[bytes[1] >> 4 & 3],
        .encoding = encodings[bytes[1] >> 6],
    };
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("lidkit-XXXXXX-data", &path, NULL);
    if (write(file, bytes + 2, length - 2) != (ssize_t)length - 2)
        g_error("cannot write the input");

    g_autoptr(GError) error = NULL;
    g_autoptr(LkData) data = lk_data_read((const char *[]){path, NULL}, &options, &error);
    g_assert(!data != !error);
    if (data) {
        LkItems items = lk_data_items(data);
        use_batch(&items.batch);
    }
    read_blocks(path, &options, LK_READ_ANY_BYTES);
    read_blocks(path, &options, LK_READ_LABELS | LK_READ_BY_LABEL);
    close(file);
    unlink(path);
    return 0;
}
