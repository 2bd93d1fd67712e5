/* Each thread takes a block, parses it, works on it and prints whatever is next in line. Only the
 * reading and the printing are serial, and a finished block waits for its turn in a ring, so that
 * its thread need not. The locks are POSIX ones, which ThreadSanitizer can follow. */
#include "stream.h"

#include "guards.h"
#include "render/text.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* Less input than this, such as a typed line, is not worth another thread. */
#define BYTES_FOR_A_THREAD 4096
#define LARGE_OUTPUT_BYTES (16 << 20)

typedef struct Stream Stream;

typedef struct {
    Buffers buffers; /* first, so that either pointer is the other */
    Stream *stream;
    size_t number;
    gboolean is_done;
    GError *error;
} Slot;

struct Stream {
    LkReader *reader;
    const StreamPlan *plan;
    size_t slot_count;
    Slot *slots;

    pthread_mutex_t reading; /* guards the reader and these two */
    size_t taken;
    gboolean is_drained;

    pthread_mutex_t lock; /* guards the rest, and each slot's `is_done` */
    pthread_cond_t moved_on;
    size_t printed;
    gboolean is_printing;
    GError *error;
    pthread_t *threads;
    unsigned thread_count, max_threads; /* beside the caller's */
};

gboolean print_rows(const GString *rows, GError **error)
{
    if (!isatty(results_descriptor()))
        return print_bytes(rows->str, rows->len, error);
    g_autoptr(GString) safe = g_string_new(NULL);
    for (const char *at = rows->str, *end = at + rows->len; at < end; at++) {
        g_autofree char *cell = g_strndup(at, strcspn(at, "\t\r\n"));
        append_printable(safe, cell);
        at += strlen(cell);
        if (*at == '\t' || *at == '\n')
            g_string_append_c(safe, *at);
    }
    return print_bytes(safe->str, safe->len, error);
}

static void buffers_init(Buffers *buffers)
{
    *buffers = (Buffers){
        .block = lk_block_new(),
        .output = g_string_new(NULL),
        .answers = g_array_new(FALSE, FALSE, sizeof(LkAnswer)),
        .words = lk_word_batch_new(),
        .hints = g_array_new(FALSE, FALSE, sizeof(LkText)),
    };
}

static void buffers_clear(Buffers *buffers)
{
    lk_block_free(buffers->block);
    g_string_free(buffers->output, TRUE);
    g_array_unref(buffers->answers);
    lk_word_batch_free(buffers->words);
    g_array_unref(buffers->hints);
}

/* Waits, with the lock held, until `count` blocks are printed. Returns FALSE after a failure. */
static gboolean wait_until_printed(Stream *stream, size_t count)
{
    while (stream->printed < count && !stream->error)
        pthread_cond_wait(&stream->moved_on, &stream->lock);
    return !stream->error;
}

/* Returns a slot with a block or an error in it, or NULL when there is nothing more to do. */
static Slot *fill_next_slot(Stream *stream)
{
    if (stream->is_drained || (stream->plan->is_whole && stream->taken))
        return NULL;
    size_t number = stream->taken, count = stream->slot_count;
    pthread_mutex_lock(&stream->lock);
    gboolean goes_on = wait_until_printed(stream, number < count ? 0 : number - count + 1);
    pthread_mutex_unlock(&stream->lock);
    if (!goes_on)
        return NULL;

    Slot *slot = &stream->slots[number % count];
    if (!slot->stream)
        buffers_init(&slot->buffers);
    slot->stream = stream;
    slot->number = stream->taken++;
    stream->is_drained = !(stream->plan->is_whole ? lk_reader_rest : lk_reader_next)(
        stream->reader, slot->buffers.block, &slot->error);
    return stream->is_drained && !slot->error ? NULL : slot;
}

static Slot *take_slot(Stream *stream)
{
    pthread_mutex_lock(&stream->reading);
    Slot *slot = fill_next_slot(stream);
    pthread_mutex_unlock(&stream->reading);
    return slot;
}

/* Prints the slot's output, which may be what came before its error. */
static void print_slot(Slot *slot)
{
    const StreamPlan *plan = slot->stream->plan;
    GError **error = slot->error ? NULL : &slot->error;
    if (plan->sink)
        plan->sink(plan->sink_data, slot->buffers.output, error);
    else
        print_rows(slot->buffers.output, error);
    g_string_truncate(slot->buffers.output, 0);
}

void limit_output(Buffers *buffers)
{
    if (buffers->output->len < LARGE_OUTPUT_BYTES)
        return;
    Slot *slot = (Slot *)buffers;
    pthread_mutex_lock(&slot->stream->lock);
    gboolean goes_on = wait_until_printed(slot->stream, slot->number);
    pthread_mutex_unlock(&slot->stream->lock);
    if (!goes_on)
        g_string_truncate(buffers->output, 0);
    print_slot(slot);
}

static void finish_slot(Stream *stream, Slot *finished)
{
    pthread_mutex_lock(&stream->lock);
    finished->is_done = TRUE;
    while (!stream->is_printing && !stream->error) {
        Slot *slot = &stream->slots[stream->printed % stream->slot_count];
        if (!slot->is_done)
            break;
        stream->is_printing = TRUE;
        pthread_mutex_unlock(&stream->lock);
        print_slot(slot);
        pthread_mutex_lock(&stream->lock);
        stream->is_printing = slot->is_done = FALSE;
        stream->error = g_steal_pointer(&slot->error);
        stream->printed++;
        pthread_cond_broadcast(&stream->moved_on);
    }
    pthread_mutex_unlock(&stream->lock);
}

static gpointer work_through(gpointer data);

/* Where the system refuses a thread, those that run do the work. */
static void start_thread(Stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    if (stream->thread_count < stream->max_threads &&
        pthread_create(&stream->threads[stream->thread_count], NULL, work_through, stream) == 0)
        stream->thread_count++;
    pthread_mutex_unlock(&stream->lock);
}

/* The rows above a bad one are still answered. */
static void work_on(Stream *stream, Slot *slot)
{
    GError *bad_row = NULL, *failure = NULL;
    lk_block_parse(slot->buffers.block, &bad_row);
    if (slot->buffers.block->bytes >= BYTES_FOR_A_THREAD)
        start_thread(stream);
    if (check_model_unchanged(&failure))
        stream->plan->work(stream->plan->settings, &slot->buffers, &failure);
    if (!slot->error)
        slot->error = failure ? g_steal_pointer(&failure) : g_steal_pointer(&bad_row);
    g_clear_error(&failure);
    g_clear_error(&bad_row);
}

static gpointer work_through(gpointer data)
{
    Stream *stream = data;
    for (Slot *slot; (slot = take_slot(stream));) {
        if (!slot->error)
            work_on(stream, slot);
        finish_slot(stream, slot);
    }
    return NULL;
}

/* A thread may start another until it ends itself, so the list can grow meanwhile. */
static void join_threads(Stream *stream)
{
    pthread_mutex_lock(&stream->lock);
    for (unsigned joined = 0; joined < stream->thread_count; joined++) {
        pthread_mutex_unlock(&stream->lock);
        pthread_join(stream->threads[joined], NULL);
        pthread_mutex_lock(&stream->lock);
    }
    pthread_mutex_unlock(&stream->lock);
}

gboolean stream_blocks(LkReader *reader, const StreamPlan *plan, GError **error)
{
    unsigned threads = plan->is_whole ? 1 : plan->threads ? plan->threads : lk_core_count();
    g_autofree Slot *slots = g_new0(Slot, 2 * threads - 1);
    g_autofree pthread_t *others = g_new(pthread_t, threads);
    Stream stream = {.reader = reader,
                     .plan = plan,
                     .slot_count = 2 * threads - 1,
                     .slots = slots,
                     .reading = PTHREAD_MUTEX_INITIALIZER,
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .moved_on = PTHREAD_COND_INITIALIZER,
                     .threads = others,
                     .max_threads = threads - 1};
    work_through(&stream);
    join_threads(&stream);

    for (Slot *slot = slots; slot < slots + stream.slot_count && slot->stream; slot++) {
        buffers_clear(&slot->buffers);
        g_clear_error(&slot->error);
    }
    if (!stream.error)
        return lk_reader_finish(reader, error);
    g_propagate_error(error, stream.error);
    return FALSE;
}
