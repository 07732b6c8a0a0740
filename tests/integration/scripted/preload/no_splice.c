// Makes splice fail with the errno $TEST_SPLICE_ERRNO: always, or with $TEST_SPLICE_FAILS=out only
// when it empties a pipe.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t splice(int from, loff_t* from_at, int to, loff_t* to_at, size_t size, unsigned flags) {
  struct stat source;
  fstat(from, &source);
  if (strcmp(getenv("TEST_SPLICE_FAILS"), "out") == 0 && !S_ISFIFO(source.st_mode)) {
    return syscall(SYS_splice, from, from_at, to, to_at, size, flags);
  }
  errno = atoi(getenv("TEST_SPLICE_ERRNO"));
  return -1;
}
