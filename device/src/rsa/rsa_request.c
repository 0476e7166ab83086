#include "core/bytes.h"
#include "core/task_internal.h"
#include "rsa/rsa_assist.h"
#include <string.h>

#define EXPONENT_SIZE 5

void tow_rsa_request_build(tow_rsa_request *request, uint8_t kind, uint8_t form,
                           const tow_rsa_key *key, const tow_piece *number) {
    uint8_t *head = request->head;
    *head++ = TOW_WIRE_MAGIC_0;
    *head++ = TOW_WIRE_MAGIC_1;
    *head++ = TOW_WIRE_VERSION;
    *head++ = kind;
    *head++ = form;

    /* All that is cut from the front of e or of N is zeros. */
    size_t e_size = tow_min_size(key->e_size, EXPONENT_SIZE);
    memset(head, 0, EXPONENT_SIZE);
    head += EXPONENT_SIZE;
    memcpy(head - e_size, key->e + (key->e_size - e_size), e_size);
    head[0] = (uint8_t)(number->size >> 8);
    head[1] = (uint8_t)number->size;

    request->pieces[0].data = request->head;
    request->pieces[0].size = sizeof request->head;
    request->pieces[1].data = key->n + (key->n_size - number->size);
    request->pieces[1].size = number->size;
    request->pieces[2] = *number;
    request->job.request = request->pieces;
    request->job.request_pieces = 3;
}
