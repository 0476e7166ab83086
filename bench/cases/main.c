/* Lets a case run by itself, on a board or another simulator. Ours calls the two functions. */
#include "bench.h"

int main(void) {
    return bench_setup() == 1 && bench_run() == 1 ? 0 : 1;
}
