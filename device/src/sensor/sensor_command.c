/* A letter from one device to another. */
#include "sensor/sensor_internal.h"

enum { FIRST_LETTER_FORMAT = 24 };

static tow_status post_letter(tow_sensor *sensor, const tow_command *command) {
    tow_signer *own = sensor->signer;
    if (own != NULL && own->endorser != NULL) {
        own = own->endorser;
    }
    if (own == NULL || own->key.size != TOW_P256_PUBLIC_SIZE) {
        return TOW_ERR_KEY_CURVE;
    }
    if (command->recipient == NULL || command->format < FIRST_LETTER_FORMAT ||
        (command->expires != 0 && command->expires <= UINT16_MAX)) {
        return TOW_ERR_ARGUMENT;
    }
    tow_writer path;
    tow_sensor_open_request(sensor, &path, TOW_STAGE_LETTER, 4);
    TOW_WRITE_LITERAL(&path, "inbox/");
    tow_write_short_name(&path, command->recipient);
    sensor->letter_head[0] = TOW_LETTER_VERSION;
    sensor->letter_head[1] = TOW_PURPOSE_COMMAND;
    sensor->letter_head[2] = (uint8_t)own->extra.size;
    sensor->body[0] = (tow_piece){sensor->letter_head, sizeof sensor->letter_head};
    sensor->body[1] = own->extra;
    sensor->body[2] = own->key;
    const tow_message message = {TOW_PURPOSE_COMMAND,
                                 {command->recipient, TOW_IDENTITY_SIZE},
                                 command->format,
                                 command->expires};
    return tow_sensor_sign(sensor, own, &message, &command->payload);
}

tow_status tow_sensor_command_start(tow_sensor *sensor, const tow_command *command) {
    tow_sensor_reset(sensor, TOW_STAGE_LETTER);
    return tow_sensor_run(sensor, post_letter(sensor, command));
}
