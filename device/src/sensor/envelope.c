/* What every signer shares. */
#include "sensor/sensor_internal.h"

static int is_alphanumeric(char c) {
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

size_t tow_name_size(const char *name, char also, char and_also) {
    size_t size = 0;
    if (name == NULL || !is_alphanumeric(name[0])) {
        return 0;
    }
    for (; name[size] != '\0'; size++) {
        char c = name[size];
        if (!is_alphanumeric(c) && c != '-' && c != '_' && c != '.' && c != also && c != and_also) {
            return 0;
        }
    }
    return size;
}

void tow_write_context(tow_writer *out, const tow_message *message, const uint8_t *identity,
                       uint64_t sequence) {
    TOW_WRITE_LITERAL(out, "tow1");
    tow_write_byte(out, (uint8_t)message->purpose);
    tow_write(out, identity, TOW_IDENTITY_SIZE);
    tow_write_be32(out, (uint32_t)(sequence >> 32));
    tow_write_be32(out, (uint32_t)sequence);
    tow_write(out, message->subject.data, message->subject.size);
}

void tow_envelope_prepare(tow_writer *payload, const tow_signer *signer, uint8_t *buffer,
                          size_t buffer_size) {
    size_t margins = (size_t)signer->head_room + signer->tail_room;
    if (buffer_size < margins) {
        tow_writer_init(payload, buffer, 0);
        payload->overflowed = 1;
        return;
    }
    tow_writer_init(payload, buffer + signer->head_room,
                    tow_min_size(buffer_size - margins, TOW_MAX_PAYLOAD_SIZE));
}

tow_status tow_envelope_start(tow_signer *signer, const tow_message *message,
                              const tow_writer *payload) {
    tow_status status = TOW_ERR_BUFFER;
    tow_task_cancel(&signer->task);
    signer->envelope.size = 0;
    if (signer->start == NULL) {
        status = TOW_ERR_STATE;
    } else if (message->subject.size > TOW_MAX_SUBJECT_SIZE) {
        status = TOW_ERR_ARGUMENT;
    } else if (!payload->overflowed) {
        signer->is_unused = 0;
        status = signer->start(signer, message, payload->data, payload->size);
    }
    return status == TOW_PENDING ? status : tow_task_refuse(&signer->task, status);
}
