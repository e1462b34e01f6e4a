/* What the machine does itself. No program sees a name that begins with `sys_`. */

void *sys_allocate(unsigned long, int is_zeroed);
void sys_free(void *);
unsigned long sys_size_of(void *allocation);
void sys_copy(void *to, const void *from, unsigned long size);
/* With -1, only the bytes that have no value are set, to 0. */
void sys_fill(void *to, int byte, unsigned long size);
int sys_is_set(void *);
/* With a room of -1 the text is printed. */
int sys_format(char *to, long room, const char *format, void *arguments);

/* Any value from the least to the greatest, which is unsigned if it seems the lesser. */
long sys_between(long least, long greatest);
/* A value that is not modelled, and one that it could have. */
long sys_opaque(long sample);
/* Each number below the count. */
int sys_choose(int count);

void sys_fail(void);
void sys_abort(void);
/* Their texts go on from "the statement at line 3" and "line 3". */
void sys_misuse(const char *);
void sys_unmodelled(const char *);
/* This run does not count. */
void sys_discard(void);
void sys_exit(void);

/* What lies between these is one step that synchronises on the object, taken only if no `sys_await` in it fails. */
void sys_enter(void *object);
void sys_leave(void);
void sys_await(int holds);
/* The thread is not busy. */
void sys_rest(void);

void sys_spawn(unsigned long *handle, void *routine, void *argument, int is_detached);
void *sys_join(unsigned long handle);
void sys_detach(unsigned long handle);
unsigned long sys_own(void);
/* Ends the lives of the thread's variables. */
void sys_unwind(void);
void sys_finish(void *result);

int sys_lock(void *mutex);
int sys_try_lock(void *mutex);
int sys_unlock(void *mutex);
/* Unlocks the mutex once, and joins the waiters unless it is to wake with no signal. */
int sys_sleep(void *condition, void *mutex, int is_timed);
/* Waits for a signal. Tells whether the time ran out instead. */
int sys_wake(void);
void sys_signal(void *condition, int wakes_all);

double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double), tanh(double), exp(double),
    log(double), log2(double), log10(double), sqrt(double), cbrt(double), fabs(double), floor(double), ceil(double),
    round(double), trunc(double), pow(double, double), fmod(double, double), atan2(double, double),
    hypot(double, double);
