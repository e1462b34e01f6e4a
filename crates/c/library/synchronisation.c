/* Mutexes, conditions, semaphores, read-write locks, barriers and once. A timed wait may time out whenever it would
   wait. The first word of an object that was destroyed is -1. */

typedef struct { int __owner, __depth, __unused[2], __kind; long __rest[2]; } pthread_mutex_t;
typedef struct { int __state; long __rest[5]; } pthread_cond_t;
typedef struct { int __value; long __rest[3]; } sem_t;
typedef struct { int __readers, __writer; long __rest[6]; } pthread_rwlock_t;
typedef struct { int __count, __arrived, __leaving; long __rest[2]; } pthread_barrier_t;
typedef int pthread_mutexattr_t, pthread_condattr_t, pthread_barrierattr_t, pthread_once_t, pthread_spinlock_t;
typedef long pthread_rwlockattr_t;

enum {
    PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_DEFAULT = 0,
    PTHREAD_MUTEX_RECURSIVE_NP, PTHREAD_MUTEX_ERRORCHECK_NP, PTHREAD_ONCE_INIT = 0, PTHREAD_BARRIER_SERIAL_THREAD = -1
};

void sys_use(int *object) {
    sys_enter(object);
    if (*object == -1) sys_misuse("can use an object that was destroyed");
}

int sys_destroy(int *object, int is_busy) {
    if (is_busy) sys_misuse("can destroy an object that is in use");
    *object = -1;
    sys_leave();
    return 0;
}

/* Whether the thread may go on, after waiting for that if it is patient. */
int sys_admits(int is_free, int is_patient) {
    if (is_patient) sys_await(is_free);
    return is_free;
}

int pthread_mutexattr_init(pthread_mutexattr_t *attributes) { return *attributes = 0; }
int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes) { return 0; }
int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int kind) { *attributes = kind; return 0; }
int pthread_mutexattr_gettype(pthread_mutexattr_t *attributes, int *kind) { *kind = *attributes; return 0; }
int pthread_mutexattr_setpshared(pthread_mutexattr_t *attributes, int is_shared) { return 0; }

int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    sys_fill(mutex, 0, sizeof *mutex);
    if (attributes) mutex->__kind = *attributes;
    return 0;
}

int pthread_mutex_destroy(pthread_mutex_t *mutex) { sys_use(mutex); return sys_destroy(mutex, mutex->__owner); }
int pthread_mutex_lock(pthread_mutex_t *mutex) { return sys_lock(mutex); }
int pthread_mutex_trylock(pthread_mutex_t *mutex) { return sys_try_lock(mutex); }
int pthread_mutex_timedlock(pthread_mutex_t *mutex, const void *time) { return sys_try_lock(mutex) ? ETIMEDOUT : 0; }
int pthread_mutex_unlock(pthread_mutex_t *mutex) { return sys_unlock(mutex); }

/* One for each of the three streams. */
pthread_mutex_t sys_stream_locks[3] = { [0 ... 2] = { .__kind = PTHREAD_MUTEX_RECURSIVE } };
void flockfile(FILE *file) { sys_lock(&sys_stream_locks[(long) file / 8 - 1]); }
void funlockfile(FILE *file) { sys_unlock(&sys_stream_locks[(long) file / 8 - 1]); }

int pthread_condattr_init(pthread_condattr_t *attributes) { return *attributes = 0; }
int pthread_condattr_destroy(pthread_condattr_t *attributes) { return 0; }
int pthread_condattr_setclock(pthread_condattr_t *attributes, clockid_t clock) { return 0; }
int pthread_cond_init(pthread_cond_t *condition, const void *attributes) {
    bzero(condition, sizeof *condition);
    return 0;
}
int pthread_cond_signal(pthread_cond_t *condition) { sys_signal(condition, 0); return 0; }
int pthread_cond_broadcast(pthread_cond_t *condition) { sys_signal(condition, 1); return 0; }

/* The machine keeps the number of waiters in it. */
int pthread_cond_destroy(pthread_cond_t *condition) {
    sys_use(condition);
    return sys_destroy(condition, condition->__state);
}

int sys_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, int is_timed) {
    int error = sys_sleep(condition, mutex, is_timed);
    if (error) return error;
    int has_timed_out = sys_wake();
    sys_lock(mutex);
    return has_timed_out ? ETIMEDOUT : 0;
}

int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) { return sys_wait(condition, mutex, 0); }
int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const void *time) {
    return sys_wait(condition, mutex, 1);
}

int sem_init(sem_t *semaphore, int is_shared, unsigned value) { semaphore->__value = value; return 0; }
int sem_destroy(sem_t *semaphore) { sys_use(semaphore); return sys_destroy(semaphore, 0); }
int sem_post(sem_t *semaphore) { sys_use(semaphore); semaphore->__value++; sys_leave(); return 0; }

int sem_getvalue(sem_t *semaphore, int *to) {
    sys_use(semaphore);
    int value = semaphore->__value;
    sys_leave();
    *to = value;
    return 0;
}

/* It waits unless it has an error to give. */
int sys_take(sem_t *semaphore, int error) {
    sys_use(semaphore);
    int is_taken = sys_admits(semaphore->__value > 0, !error);
    if (is_taken) semaphore->__value--;
    sys_leave();
    if (!is_taken) errno = error;
    return is_taken - 1;
}

int sem_wait(sem_t *semaphore) { return sys_take(semaphore, 0); }
int sem_trywait(sem_t *semaphore) { return sys_take(semaphore, EAGAIN); }
int sem_timedwait(sem_t *semaphore, const void *time) { return sys_take(semaphore, ETIMEDOUT); }

int sys_share(pthread_rwlock_t *lock, int writes, int error) {
    sys_use(lock);
    if (lock->__writer == sys_own() && !error) error = EDEADLK;
    if (sys_admits(!lock->__writer && !(writes && lock->__readers), !error)) {
        if (writes) lock->__writer = sys_own();
        else lock->__readers++;
        error = 0;
    }
    sys_leave();
    return error;
}

int pthread_rwlockattr_init(pthread_rwlockattr_t *attributes) { return *attributes = 0; }
int pthread_rwlockattr_destroy(pthread_rwlockattr_t *attributes) { return 0; }
int pthread_rwlock_init(pthread_rwlock_t *lock, const void *attributes) { bzero(lock, sizeof *lock); return 0; }
int pthread_rwlock_destroy(pthread_rwlock_t *lock) {
    sys_use(lock);
    return sys_destroy(lock, lock->__readers || lock->__writer);
}
int pthread_rwlock_rdlock(pthread_rwlock_t *lock) { return sys_share(lock, 0, 0); }
int pthread_rwlock_wrlock(pthread_rwlock_t *lock) { return sys_share(lock, 1, 0); }
int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) { return sys_share(lock, 0, EBUSY); }
int pthread_rwlock_trywrlock(pthread_rwlock_t *lock) { return sys_share(lock, 1, EBUSY); }
int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const void *time) { return sys_share(lock, 0, ETIMEDOUT); }
int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const void *time) { return sys_share(lock, 1, ETIMEDOUT); }

int pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    sys_use(lock);
    if (lock->__writer == sys_own()) lock->__writer = 0;
    else if (lock->__readers) lock->__readers--;
    else sys_misuse("can unlock a read-write lock that its thread does not hold");
    sys_leave();
    return 0;
}

int sys_spin(pthread_spinlock_t *lock, int error) {
    sys_use(lock);
    if (sys_admits(!*lock, !error)) *lock = sys_own(), error = 0;
    sys_leave();
    return error;
}

int pthread_spin_init(pthread_spinlock_t *lock, int is_shared) { return *lock = 0; }
int pthread_spin_destroy(pthread_spinlock_t *lock) { sys_use(lock); return sys_destroy(lock, *lock); }
int pthread_spin_lock(pthread_spinlock_t *lock) { return sys_spin(lock, 0); }
int pthread_spin_trylock(pthread_spinlock_t *lock) { return sys_spin(lock, EBUSY); }

int pthread_spin_unlock(pthread_spinlock_t *lock) {
    sys_use(lock);
    if (*lock != sys_own()) sys_misuse("can unlock a spin lock that its thread does not hold");
    *lock = 0;
    sys_leave();
    return 0;
}

int pthread_barrier_init(pthread_barrier_t *barrier, const void *attributes, unsigned count) {
    if (!count) return EINVAL;
    if (sys_is_set(barrier) && barrier->__count > 0) sys_misuse("can initialise a barrier that is initialised already");
    *barrier = (pthread_barrier_t) { count };
    return 0;
}

/* Those whom one round has let go leave before anything else happens. */
void sys_use_barrier(pthread_barrier_t *barrier) {
    sys_use(barrier);
    if (!barrier->__count) sys_misuse("can use a barrier that was never initialised");
    sys_await(!barrier->__leaving);
}

int pthread_barrierattr_init(pthread_barrierattr_t *attributes) { return *attributes = 0; }
int pthread_barrierattr_destroy(pthread_barrierattr_t *attributes) { return 0; }

int pthread_barrier_destroy(pthread_barrier_t *barrier) {
    sys_use_barrier(barrier);
    return sys_destroy(barrier, barrier->__arrived);
}

/* The last to arrive is the serial thread, as in glibc. */
int pthread_barrier_wait(pthread_barrier_t *barrier) {
    sys_use_barrier(barrier);
    int is_last = ++barrier->__arrived == barrier->__count;
    if (is_last) barrier->__leaving = barrier->__arrived - 1, barrier->__arrived = 0;
    sys_leave();
    if (is_last) return PTHREAD_BARRIER_SERIAL_THREAD;
    sys_enter(barrier);
    sys_await(barrier->__leaving);
    barrier->__leaving--;
    sys_leave();
    return 0;
}

int pthread_once(pthread_once_t *once, void (*routine)(void)) {
    enum { FRESH, RUNNING, DONE };
    sys_enter(once);
    sys_await(*once != RUNNING);
    int is_first = *once == FRESH;
    if (is_first) *once = RUNNING;
    sys_leave();
    if (!is_first) return 0;
    routine();
    sys_enter(once);
    *once = DONE;
    sys_leave();
    return 0;
}

/* C11's threads.h. */
typedef pthread_t thrd_t;
typedef pthread_mutex_t mtx_t;
typedef pthread_cond_t cnd_t;
typedef pthread_key_t tss_t;
typedef void (*tss_dtor_t)(void *);
typedef int (*thrd_start_t)(void *), once_flag;
enum { thrd_success, thrd_busy, thrd_error, thrd_nomem, thrd_timedout, mtx_plain = 0,
    mtx_recursive, mtx_timed, ONCE_FLAG_INIT = 0 };

int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument) {
    return pthread_create(thread, 0, routine, argument);
}
int thrd_detach(thrd_t thread) { return pthread_detach(thread); }
thrd_t thrd_current(void) { return sys_own(); }
void thrd_exit(int result) { pthread_exit((void *) (long) result); }
int thrd_equal(thrd_t one, thrd_t other) { return one == other; }
void thrd_yield(void) {}
int thrd_sleep(const struct timespec *span, struct timespec *left) { return sleep(0); }

int thrd_join(thrd_t thread, int *result) {
    long given = (long) sys_join(thread);
    if (result) *result = given;
    return 0;
}

int mtx_init(mtx_t *mutex, int kind) { return pthread_mutex_init(mutex, &(int) { kind & mtx_recursive }); }
void mtx_destroy(mtx_t *mutex) { pthread_mutex_destroy(mutex); }
int mtx_lock(mtx_t *mutex) { return sys_lock(mutex); }
int mtx_trylock(mtx_t *mutex) { return sys_try_lock(mutex) ? thrd_busy : 0; }
int mtx_timedlock(mtx_t *mutex, const void *time) { return sys_try_lock(mutex) ? thrd_timedout : 0; }
int mtx_unlock(mtx_t *mutex) { return sys_unlock(mutex); }
int cnd_init(cnd_t *condition) { return pthread_cond_init(condition, 0); }
void cnd_destroy(cnd_t *condition) { pthread_cond_destroy(condition); }
int cnd_signal(cnd_t *condition) { return pthread_cond_signal(condition); }
int cnd_broadcast(cnd_t *condition) { return pthread_cond_broadcast(condition); }
int cnd_wait(cnd_t *condition, mtx_t *mutex) { return sys_wait(condition, mutex, 0); }
int cnd_timedwait(cnd_t *condition, mtx_t *mutex, const void *time) {
    return sys_wait(condition, mutex, 1) ? thrd_timedout : 0;
}
int tss_create(tss_t *key, tss_dtor_t destructor) { return pthread_key_create(key, destructor); }
void tss_delete(tss_t key) { pthread_key_delete(key); }
void *tss_get(tss_t key) { return pthread_getspecific(key); }
int tss_set(tss_t key, void *value) { return pthread_setspecific(key, value); }
void call_once(once_flag *once, void (*routine)(void)) { pthread_once(once, routine); }
