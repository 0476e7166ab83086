#define _DEFAULT_SOURCE
#include "semecs_files.h"

#include "../cli/report.h"
#include "../system/file_storage.h"
#include "../system/files.h"
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tow/identity.h>

#define KEY_SUFFIX ".key"
#define COUNTER_SUFFIX ".counter"
#define RETIRED "Never restore or remake a counter, as that gives the key away; make a new key"

static tow_semecs signer;
static file_storage counter;
static uint8_t key[TOW_SEMECS_KEY_SIZE + 1];

static void wipe_secrets(void) {
    tow_semecs_close(&signer);
    tow_wipe(key, sizeof key);
}

static bool has_suffix(const char *path, const char *suffix) {
    const size_t size = strlen(path);
    return size >= strlen(suffix) && strcmp(path + size - strlen(suffix), suffix) == 0;
}

static void read_key(uint8_t *identity, const char *path) {
    const tow_status status = file_read("key", path, key, sizeof key) == TOW_SEMECS_KEY_SIZE
                                  ? tow_semecs_identity(identity, key)
                                  : TOW_ERR_STORAGE_DAMAGED;
    if (status != TOW_OK) {
        fail("'%s' is not a " KEY_SUFFIX " file from `towrope semecs keygen`: %s", path,
             tow_status_text(status));
    }
    struct stat file;
    if (stat(path, &file) == 0 && (file.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        notice("warning: other users have access to the key '%s'; give it mode 600", path);
    }
}

static void open_counter(const char *path) {
    const int error = file_storage_open(&counter, path);
    if (error == ENOENT) {
        fail("the key's counter '%s' is missing; if it lies elsewhere, give --counter. " RETIRED,
             path);
    }
    if (error == EWOULDBLOCK) {
        fail("another process is using the counter '%s'; try again when it has finished", path);
    }
    if (error != 0 && error != EINVAL) {
        fail("cannot open the counter '%s': %s", path, strerror(error));
    }
    const tow_status status =
        error == 0 ? tow_semecs_open(&signer, key, &counter.storage) : TOW_ERR_STORAGE_DAMAGED;
    if (status != TOW_OK) {
        fail("'%s' is not a sound counter for this key: %s. " RETIRED, path,
             tow_status_text(status));
    }
}

static void name_counter(char beside[PATH_MAX], const char *key_path) {
    const size_t stem =
        strlen(key_path) - (has_suffix(key_path, KEY_SUFFIX) ? strlen(KEY_SUFFIX) : 0);
    if (snprintf(beside, PATH_MAX, "%.*s" COUNTER_SUFFIX, (int)stem, key_path) >= PATH_MAX) {
        fail("the key file's name is too long");
    }
}

tow_semecs *semecs_files_open(uint8_t identity[TOW_SEMECS_IDENTITY_SIZE], const arguments *args) {
    const char *key_path = option_text(args, "key");
    char beside[PATH_MAX];
    name_counter(beside, key_path);
    (void)atexit(wipe_secrets);
    read_key(identity, key_path);
    open_counter(option_given(args, "counter") ? option_text(args, "counter") : beside);
    return &signer;
}

void semecs_files_take(uint8_t taken[TOW_SEMECS_KEY_SIZE], const char *key_path) {
    uint8_t identity[TOW_SEMECS_IDENTITY_SIZE];
    char beside[PATH_MAX];
    name_counter(beside, key_path);
    (void)atexit(wipe_secrets);
    read_key(identity, key_path);
    open_counter(beside);
    if (tow_counter_next(&signer.counter) != 0) {
        fail("the key '%s' has signed already, so it cannot move; make a new key", key_path);
    }
    /* Unlike removing the file, this is durable, and holds for any other name that it has. */
    const tow_storage *const spent = &counter.storage;
    if (tow_factory_reset(&spent, 1) != TOW_OK) {
        fail("cannot erase the counter '%s': %s", beside, strerror(errno));
    }
    if (remove(beside) != 0 || remove(key_path) != 0) {
        notice("warning: destroy '%s' yourself: %s", key_path, strerror(errno));
    }
    memcpy(taken, key, TOW_SEMECS_KEY_SIZE);
}

void semecs_files_protect(const char *path) {
    static const char label[] = "towrope semecs";
    uint8_t start[sizeof label - 1];
    struct stat file;
    struct stat own_counter;
    if (strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return;
    }
    const bool is_counter = fstat(counter.descriptor, &own_counter) == 0 &&
                            file.st_dev == own_counter.st_dev && file.st_ino == own_counter.st_ino;
    if (is_counter || has_suffix(path, COUNTER_SUFFIX) ||
        (file_read("output", path, start, sizeof start) == sizeof start &&
         memcmp(start, label, sizeof start) == 0)) {
        fail("'%s' is one of a key's own files; choose another name", path);
    }
}
