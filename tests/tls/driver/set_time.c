/* Lets the tests set the date that a TLS stack sees, for chains that were captured long ago. */
#include <stdlib.h>
#include <time.h>

time_t __real_time(time_t *out);
time_t __wrap_time(time_t *out);

time_t __wrap_time(time_t *out) {
    const char *text = getenv("TOW_TEST_TIME");
    const time_t now = text != NULL ? (time_t)strtoll(text, NULL, 10) : __real_time(NULL);
    if (out != NULL) {
        *out = now;
    }
    return now;
}
