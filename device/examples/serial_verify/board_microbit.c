/* The first BBC micro:bit: an nRF51822, with its UART on the USB port at 115200 baud. */
#include "board.h"

/* microbit.ld places these. Each index below is a register's offset. */
extern volatile uint32_t uart[], timer[], rng[];
#define AT(offset) ((offset) / 4)

enum {
    UART_START_RX = AT(0x000),
    UART_START_TX = AT(0x008),
    UART_RECEIVED = AT(0x108),
    UART_SENT = AT(0x11C),
    UART_ENABLE = AT(0x500),
    UART_TX_PIN = AT(0x50C),
    UART_RX_PIN = AT(0x514),
    UART_RX = AT(0x518),
    UART_TX = AT(0x51C),
    UART_BAUD_RATE = AT(0x524),
    TIMER_START = AT(0x000),
    TIMER_CAPTURE = AT(0x040),
    TIMER_BIT_MODE = AT(0x508),
    TIMER_PRESCALER = AT(0x510),
    TIMER_CAPTURED = AT(0x540),
    RNG_START = AT(0x000),
    RNG_READY = AT(0x100),
    RNG_CORRECT_BIAS = AT(0x504),
    RNG_VALUE = AT(0x508)
};
enum { UART_ON = 4, BAUD_115200 = 0x01D7E000, TIMER_32_BITS = 3, TIMER_1_MHZ = 4 };

void board_init(void) {
    uart[UART_TX_PIN] = 24;
    uart[UART_RX_PIN] = 25;
    uart[UART_BAUD_RATE] = BAUD_115200;
    uart[UART_ENABLE] = UART_ON;
    uart[UART_START_RX] = 1;
    uart[UART_START_TX] = 1;
    timer[TIMER_BIT_MODE] = TIMER_32_BITS;
    timer[TIMER_PRESCALER] = TIMER_1_MHZ;
    timer[TIMER_START] = 1;
    rng[RNG_CORRECT_BIAS] = 1;
    rng[RNG_START] = 1;
}

int board_write(void *context, uint8_t byte) {
    (void)context;
    uart[UART_SENT] = 0;
    uart[UART_TX] = byte;
    while (!uart[UART_SENT]) {
    }
    return 0;
}

int board_read(void *context) {
    (void)context;
    if (!uart[UART_RECEIVED]) {
        return -1;
    }
    uart[UART_RECEIVED] = 0;
    return (uint8_t)uart[UART_RX];
}

/* The timer wraps at 2^32 microseconds, so milliseconds are carried over to wrap at their own. */
uint32_t board_now_ms(void *context) {
    static uint32_t now_ms;
    static uint32_t counted_us;
    (void)context;
    timer[TIMER_CAPTURE] = 1;
    uint32_t passed_ms = (timer[TIMER_CAPTURED] - counted_us) / 1000;
    counted_us += passed_ms * 1000;
    now_ms += passed_ms;
    return now_ms;
}

int board_random(void *context, uint8_t *out, size_t size) {
    (void)context;
    for (size_t i = 0; i < size; i++) {
        rng[RNG_READY] = 0;
        while (!rng[RNG_READY]) {
        }
        out[i] = (uint8_t)rng[RNG_VALUE];
    }
    return 0;
}
