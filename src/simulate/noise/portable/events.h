/* The event-time driver: a path's events, each drawn as a wait and a size, one ahead of the grid.
 *
 * Event k has a random stream of its own, so the events are the same on every grid. A step is
 *
 *     for (mask due = events_open(&clock, in); vany(due);) {
 *         event_draws event = events_take(&clock, in, due);
 *         due = events_schedule(&clock, in, due, wait, size);
 *     }
 *
 * with the wait and the size made from `event`. When events are listed the same loop turns once, so
 * the list and the grid agree. A path begins with an empty event at time 0, which leaves a kernel
 * one copy of the samplers. */
#ifndef HST_SIMULATE_NOISE_PORTABLE_EVENTS_H
#define HST_SIMULATE_NOISE_PORTABLE_EVENTS_H
#if DESCRIBING

/* The most events in a path. So many take about a second, and f32 still counts them exactly. */
#define MAX_EVENTS 1e7

/* A list stops at its length, so it needs no limit. */
static inline hst_status check_events(double expected, const char *cause, const hst_setup *setup,
                                      hst_error *error)
{
    if (setup->events || expected <= MAX_EVENTS)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "by the horizon, %s could give a path %.3g events; the most is %g", cause,
                    expected, MAX_EVENTS);
}

static inline hst_status prepare_list(size_t components, const hst_setup *setup,
                                      hst_model_needs *needs)
{
    static const char *const names[] = {"time", "size"};
    if (setup->events)
        *needs = (hst_model_needs){.component_count = components, .components = names};
    return HST_OK;
}

static inline hst_status prepare_event_times(const void *values, const hst_setup *setup,
                                             hst_model_needs *needs, hst_error *error)
{
    (void)values;
    (void)error;
    return prepare_list(1, setup, needs);
}

static inline hst_status prepare_event_sizes(const void *values, const hst_setup *setup,
                                             hst_model_needs *needs, hst_error *error)
{
    (void)values;
    (void)error;
    return prepare_list(2, setup, needs);
}

/* For DESCRIBE: what a list of the model's events holds. */
#define LISTS_TIMES .info.has_events = true, .prepare = prepare_event_times
#define LISTS_TIMES_AND_SIZES .info.has_events = true, .prepare = prepare_event_sizes

#else

#include "numeric/portable/long_sum.h"

typedef struct event_clock {
    long_sum now;   /* the end of the step */
    long_sum total; /* of the sizes up to then */
    long_sum time;  /* of the event that is waiting */
    lanes size;
    words drawn;
} event_clock;

/* Words 0 and 1 are for the wait, and words 2 and 3 for the size. `random` goes on from there. */
typedef struct event_draws {
    philox_block bits;
    draws random;
} event_draws;

INLINE event_clock events_at_start(void)
{
    long_sum zero = long_sum_of(vsplat(0));
    event_clock events = {zero, zero, zero, vsplat(0), vsplat_word(0)};
    return events;
}

/* How long before the step's end the waiting event falls. */
INLINE lanes events_age(const event_clock *events)
{
    return long_sum_difference(events->now, events->time);
}

/* Moves on to the step's end, and gives the lanes whose event has come. */
INLINE mask events_open(event_clock *events, const step_input *in)
{
    long_sum_add(&events->now, EVERY_LANE, vsplat(in->dt));
    if (in->lists_events || in->index + 1 == in->steps ||
        first_lane(events->now.high) >= in->horizon)
        events->now = long_sum_of(vsplat(in->horizon));
    return events_age(events) >= 0;
}

/* Adds the waiting event to the total, and gives the draws of the one after it. */
INLINE event_draws events_take(event_clock *events, const step_input *in, mask due)
{
    long_sum_add(&events->total, due, events->size);
    event_draws event;
    event.random = draws_at(&in->random, PURPOSE_EVENT, events->drawn);
    event.bits = draw_words(&event.random, due);
    events->drawn += one_where(due);
    return event;
}

/* `wait` may be infinite. Gives the lanes in which this event too falls inside the step. */
INLINE mask events_schedule(event_clock *events, const step_input *in, mask due, lanes wait,
                            lanes size)
{
    long_sum_add(&events->time, due, vmin(vmax(wait, vsplat(TINY)), vsplat(1 / TINY)));
    events->size = vselect(due, size, events->size);
    return in->lists_events ? vnot(EVERY_LANE) : events_age(events) >= 0;
}

INLINE lanes events_count(const event_clock *events)
{
    return vfrom_int32(events->drawn - 1);
}

INLINE lanes events_total_with_drift(const event_clock *events, lanes drift)
{
    return vfma(drift, events->now.high, events->total.high);
}

/* Rounded up, so that it compares with a time of the grid as the whole clock does. */
INLINE lanes events_listed_time(const event_clock *events)
{
    return vselect(events_age(events) >= 0, long_sum_rounded_up(events->time), vsplat(NAN));
}

INLINE lanes events_count_or_time(const event_clock *events, const step_input *in)
{
    return in->lists_events ? events_listed_time(events) : events_count(events);
}

/* If events are being listed, gives out this one's time and size, and the step has no more to do.
 */
INLINE int events_list(const event_clock *events, const step_input *in, lanes *out)
{
    if (in->lists_events) {
        out[0] = events_listed_time(events);
        out[1] = vselect(events_age(events) >= 0, events->size, vsplat(NAN));
    }
    return in->lists_events;
}

#endif
#endif
