#include "support/check.h"
#include <string.h>
#include <tow/slip.h>

/* A line that is looped back, and lets through as many bytes as it is allowed. */
static uint8_t wire[256];
static size_t written, taken, allowed;
static int babbles;
static uint32_t ticks;

static int write_byte(void *context, uint8_t byte) {
    (void)context;
    if (written == sizeof wire) {
        return -1;
    }
    wire[written++] = byte;
    return 0;
}

static int read_byte(void *context) {
    (void)context;
    if (babbles) {
        return 'x';
    }
    return taken < written && taken < allowed ? wire[taken++] : -1;
}

static uint32_t now_ms(void *context) {
    (void)context;
    return ticks++;
}

static const tow_serial serial = {NULL, write_byte, read_byte};
static const tow_clock ticking = {NULL, now_ms};
static tow_slip slip;
static tow_transport line;
static uint8_t out[64];

static void set_up(const uint8_t *bytes, size_t size) {
    line = tow_slip_transport(&slip, &serial, &ticking);
    memcpy(wire, bytes, size);
    written = size;
    taken = 0;
    allowed = sizeof wire;
}

static size_t receive(size_t capacity) {
    size_t size = 0;
    for (int i = 0; i < 8 && size == 0; i++) {
        CHECK(line.receive(line.context, out, capacity, &size, 5) == 0);
    }
    return size;
}

static void test_round_trip(void) {
    static const uint8_t special[] = {0xC0, 0xDB, 0xDC, 0xDD, 0x00};
    uint32_t seed = 3;
    uint8_t datagram[sizeof out];
    for (size_t size = 1; size <= sizeof datagram; size++) {
        for (size_t i = 0; i < size; i++) {
            datagram[i] = special[seeded_word(&seed) % sizeof special];
        }
        set_up(datagram, 0);
        CHECK(line.send(line.context, datagram, size) == 0);
        allowed = seeded_word(&seed) % written;
        CHECK(receive(sizeof out) == 0);
        allowed = written;
        CHECK(receive(sizeof out) == size && memcmp(out, datagram, size) == 0);
    }
}

static void test_damage(void) {
    static const uint8_t bytes[] = {1, 0xDB, 2,    0xC0, 1,    0xDB, 0xC0,
                                    3, 0xDB, 0xDC, 0xDB, 0xDD, 0xC0};
    set_up(bytes, sizeof bytes);
    CHECK(receive(sizeof out) == 3 && out[0] == 3 && out[1] == 0xC0 && out[2] == 0xDB);

    set_up(bytes, sizeof bytes);
    out[2] = 0;
    CHECK(receive(2) == 2 && out[2] == 0);

    /* Sending takes the buffer from a frame that has begun to arrive. */
    set_up(bytes + 7, 6);
    allowed = 3;
    CHECK(receive(sizeof out) == 0);
    CHECK(line.send(line.context, bytes, 1) == 0);
    allowed = written;
    CHECK(receive(sizeof out) == 1 && out[0] == 1);

    written = sizeof wire - 2;
    CHECK(line.send(line.context, bytes, 1) != 0);
    babbles = 1;
    CHECK(receive(sizeof out) == 0);
}

void run_tests(void) {
    test_round_trip();
    test_damage();
}
