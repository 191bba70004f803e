#include "features/table/timeline.h"
#include "features/table/timestamp.h"
#include "support/check.h"

#include <time.h>

static void each_spelling_is_ordered_both_ways(void **state)
{
    (void)state;
    static const char *const rising[][3] = {
        {"1999-12-31", "2000-01-01", "2000-02-29"},
        {"1/2/1986", "1/13/1986", "2/1/1986"},
        {"2/1/1986", "13/1/1986", "1/2/1986"},
        {"12/31/68", "1/2/69", "1/2/00"},
        {"Dec 31, 2019", "January 2, 2020", "Sept. 3, 2020"},
        {"Tue, 31 Dec 2019", "Thu, 2 Jan 2020", "Mon, 3 Feb 2020"},
        {"2019-12", "2020-01", "2020-10"},
        {"2019Q4", "2020-Q1", "2020 Q2"},
        {"2019M12", "2020M01", "2020M02"},
        {"1/13/2020 12:30 AM", "1/13/2020 11:00 AM", "1/13/2020 1:00 PM"},
        {"2020-11-01 01:30:00-04:00", "2020-11-01 01:00:00-05:00", "2020-11-01T06:30:00Z"},
        {"2020-01-02 00:30+0100", "2020-01-01 23:45 UTC", "2020-01-02 00:00"},
        {"9:59:59", "10:00:00.000001", "10:00:00.000002"},
        {"20200102T093000", "20200102T093001Z", "20200102 1000"},
        {"Tue Dec 31 23:00:00 2019", "Thu Jan  2 09:30:00 UTC 2020", "Thu Jan 2 09:31:00 2020"},
        {"2020-11-01 01:30 EDT", "2020-11-01 01:00 EST", "2020-11-01 06:30 UTC"},
        {"2020-01-02 9", "2020-01-02 11 AM", "2020-01-02 1 PM"},
        {"31/Dec/2019:23:00:00", "2020-01-01 10:00:00,250", "2020-01-01 10:00:00.5"},
        {"December 31st, 2019", "January 2nd, 2020", "February 3rd, 2020"},
        {"31. Dez. 2019", "2 f\u00e9vr. 2020", "3. M\u00e4rz 2020"},
        {"2019\u5e7412\u670831\u65e5", "2020\u5e741\u67082\u65e5", "2020\u5e742\u67081\u65e5"},
        {"Q4 2019", "2020:Q1", "Q2-2020"},
        {"Dec-99", "Jan-00", "Feb-00"},
        {"0,5", "1", "1,25"},
        {"-1", "0.5", "622"},
        {"-86401", "-86400.5", "86400"},
        {"1700000000000000001", "1700000000000000002", "1700000000000000100"},
    };
    for (size_t i = 0; i < sizeof rising / sizeof rising[0]; i++) {
        const hst_column times = {.type = HST_COLUMN_TEXT, .texts = rising[i]};
        hst_timeline forward = hst_timeline_survey(&times, NULL, 3, HST_DATES_AUTO);
        hst_timeline backward =
            hst_timeline_survey(&times, (int32_t[]){2, 1, 0}, 3, HST_DATES_AUTO);
        if (forward.direction != OLDEST_FIRST || backward.direction != NEWEST_FIRST ||
            forward.repeat >= 0 || forward.unreadable >= 0)
            fail_msg("the rows from %s do not rise", rising[i][0]);
    }
}

static void days_are_counted_as_the_calendar_does(void **state)
{
    (void)state;
    int64_t previous = 0;
    for (time_t day = -30000; day < 50000; day++) {
        time_t seconds = 86400 * day;
        struct tm date;
        char text[32];
        strftime(text, sizeof text, "%Y-%m-%d", gmtime_r(&seconds, &date));
        hst_timestamp parsed;
        int year = 0;
        int64_t number = 0;
        assert_true(hst_timestamp_parse(text, &parsed));
        assert_true(hst_timestamp_day(&parsed, YEAR_MONTH_DAY, &year, &number));
        assert_true(previous == 0 || number == previous + 1);
        previous = number;
    }
}

static void numbers_and_impossible_dates_are_not_timestamps(void **state)
{
    (void)state;
    static const char *const texts[] = {"",           "1234.5",     "1234,5",   "1,234", "1.234,56",
                                        "2021-02-29", "2020-13-01", "12345678", "May",   "26:00",
                                        "Q5 2020",    "1-2-3-4",    "nan"};
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        if (hst_text_is_timestamp(texts[i]))
            fail_msg("'%s' is taken for a date", texts[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_is_ordered_both_ways),
        cmocka_unit_test(days_are_counted_as_the_calendar_does),
        cmocka_unit_test(numbers_and_impossible_dates_are_not_timestamps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
