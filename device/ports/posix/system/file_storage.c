#define _DEFAULT_SOURCE
#include "file_storage.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_bytes(void *context, uint32_t offset, uint8_t *out, size_t size) {
    const file_storage *file = context;
    return pread(file->descriptor, out, size, (off_t)offset) != (ssize_t)size;
}

static int sync_to_medium(int descriptor) {
#ifdef F_FULLFSYNC
    /* On macOS, fsync stops at the drive's cache. */
    return fcntl(descriptor, F_FULLFSYNC);
#else
    return fsync(descriptor);
#endif
}

static int program_bytes(void *context, uint32_t offset, const uint8_t *data, size_t size) {
    const file_storage *file = context;
    return pwrite(file->descriptor, data, size, (off_t)offset) != (ssize_t)size ||
           sync_to_medium(file->descriptor) != 0;
}

static int erase_page(void *context, uint32_t offset) {
    uint8_t page[FILE_STORAGE_PAGE_SIZE];
    memset(page, 0xFF, sizeof page);
    return program_bytes(context, offset, page, sizeof page);
}

static int lock_and_measure(file_storage *file) {
    struct stat about;
    if (flock(file->descriptor, LOCK_EX | LOCK_NB) != 0 || fstat(file->descriptor, &about) != 0) {
        return errno;
    }
    const off_t pages = about.st_size / FILE_STORAGE_PAGE_SIZE;
    if (!S_ISREG(about.st_mode) || about.st_size % FILE_STORAGE_PAGE_SIZE != 0 || pages == 0 ||
        pages > UINT16_MAX) {
        return EINVAL;
    }
    file->storage.page_count = (uint16_t)pages;
    /* A process that was killed may have left writes that can be read, but are not yet durable. */
    return sync_to_medium(file->descriptor) == 0 ? 0 : errno;
}

/* With a standard stream closed, open gives its descriptor, and output would land in the file. */
static int open_above_standard_streams(const char *path) {
    const int lowest = open(path, O_RDWR | O_CLOEXEC);
    if (lowest < 0 || lowest > STDERR_FILENO) {
        return lowest;
    }
    const int higher = fcntl(lowest, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(lowest);
    return higher;
}

int file_storage_open(file_storage *file, const char *path) {
    file->storage =
        (tow_storage){file, read_bytes, program_bytes, erase_page, FILE_STORAGE_PAGE_SIZE, 0};
    file->descriptor = open_above_standard_streams(path);
    if (file->descriptor < 0) {
        return errno;
    }
    const int error = lock_and_measure(file);
    if (error != 0) {
        file_storage_close(file);
    }
    return error;
}

void file_storage_close(file_storage *file) {
    close(file->descriptor);
    file->descriptor = -1;
}
