/* A wall clock that a test can step, for LD_PRELOAD. Its offset, in seconds, is the int64 in the
 * file WALL_CLOCK_OFFSET. Unlike libfaketime, it stretches a wait for a time of day that is under
 * way when the clock goes back, as the kernel does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

#define YEAR_2001 1000000000 /* an earlier deadline is on the monotonic clock */

static time_t offset(void) {
  static volatile int64_t *shared;
  if (!shared)
    shared = mmap(0, 8, PROT_READ, MAP_SHARED, open(getenv("WALL_CLOCK_OFFSET"), O_RDONLY), 0);
  return *shared;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  static int (*real)(clockid_t, struct timespec *);
  if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
  int result = real(clock, now);
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) now->tv_sec += offset();
  return result;
}

int gettimeofday(struct timeval *now, void *zone) {
  struct timespec exact;
  clock_gettime(CLOCK_REALTIME, &exact);
  TIMESPEC_TO_TIMEVAL(now, &exact);
  return 0;
}

time_t time(time_t *copy) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return copy ? *copy = now.tv_sec : now.tv_sec;
}

int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex,
                           const struct timespec *deadline) {
  if (deadline->tv_sec < YEAR_2001)
    return pthread_cond_clockwait(cond, mutex, CLOCK_MONOTONIC, deadline);
  for (;;) {
    time_t before = offset();
    struct timespec real = {deadline->tv_sec - before, deadline->tv_nsec};
    int result = pthread_cond_clockwait(cond, mutex, CLOCK_REALTIME, &real);
    if (result != ETIMEDOUT || offset() >= before) return result;
  }
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
  for (;;) {
    time_t before = offset();
    struct timespec real = {deadline->tv_sec - before, deadline->tv_nsec};
    int result = sem_clockwait(semaphore, CLOCK_REALTIME, &real);
    if (!result || errno != ETIMEDOUT || offset() >= before) return result;
  }
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
  struct timespec real = {deadline->tv_sec - offset(), deadline->tv_nsec};
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, &real);
}
