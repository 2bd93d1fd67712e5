/* Taught lanes while they are made. */
#pragma once

#include "plugins/classifiers/lexicon/taught.h"
#include "training.h"

typedef struct {
    GArray *lessons, *labels; /* a Lesson and a uint32_t for each lane */
    GArray *words, *buckets;
} Course;

/* Of the training items, which count as often as `weights` says. */
Course course_new(Training *training, const Alphabet *alphabet, const float *weights);
void course_clear(Course *course);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Course, course_clear)

static inline Lesson *lesson_at(const Course *course, size_t index)
{
    return &g_array_index(course->lessons, Lesson, index);
}

static inline uint32_t label_at(const Course *course, size_t index)
{
    return g_array_index(course->labels, uint32_t, index);
}

/* Adds a copy of a loaded lane. */
void course_add(Course *course, const TaughtLane *taught, uint32_t label);
void course_store(const Course *course, LkFit *fit);
