#include "support/check.h"
#include <stdio.h>

static unsigned long passed_count, failed_count;

void check_record(int passed, int line) {
    if (passed) {
        passed_count++;
    } else if (failed_count++ < 20) {
        printf("check failed at line %d\n", line);
    }
}

uint32_t test_cycles(void) {
    return 0;
}

void test_stack_clear(void) {
}

int test_stack_holds(const void *secret, size_t size) {
    (void)secret;
    (void)size;
    return 0;
}

uint32_t test_stack_digest(void) {
    return 0;
}

int main(void) {
    run_tests();
    printf("%lu passed, %lu failed\n", passed_count, failed_count);
    return failed_count != 0 || passed_count == 0;
}
