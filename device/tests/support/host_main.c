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

int main(void) {
    run_tests();
    printf("%lu passed, %lu failed\n", passed_count, failed_count);
    return failed_count != 0 || passed_count == 0;
}
