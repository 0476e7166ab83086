/* A file as a tow_storage, for one process at a time. */
#ifndef POSIX_FILE_STORAGE_H
#define POSIX_FILE_STORAGE_H

#include <tow/platform.h>

/* A page is a whole disk block, so that a torn write cannot reach another page. */
#define FILE_STORAGE_PAGE_SIZE 4096

/* It must not move while it is open. */
typedef struct {
    tow_storage storage;
    int descriptor;
} file_storage;

/*
 * Opens and locks a file of whole pages, and never creates one. Returns 0 or an errno value:
 * EWOULDBLOCK if it is open elsewhere, and EINVAL if it is not such a file.
 */
int file_storage_open(file_storage *file, const char *path);

void file_storage_close(file_storage *file);

#endif
