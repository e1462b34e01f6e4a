/* Threads, their attributes, their keys and their cleanup handlers. Starting one never fails. */

typedef unsigned long pthread_t;
typedef unsigned pthread_key_t;
typedef struct { int __is_detached; size_t __stack_size, __unused[5]; } pthread_attr_t;

enum { PTHREAD_CREATE_JOINABLE, PTHREAD_CREATE_DETACHED, PTHREAD_STACK_MIN = 16384 };
enum { PTHREAD_SCOPE_SYSTEM, PTHREAD_SCOPE_PROCESS, PTHREAD_PROCESS_PRIVATE = 0, PTHREAD_PROCESS_SHARED };
enum { PTHREAD_CANCEL_ENABLE, PTHREAD_CANCEL_DISABLE, PTHREAD_CANCEL_DEFERRED = 0, PTHREAD_CANCEL_ASYNCHRONOUS };

int pthread_attr_init(pthread_attr_t *attributes) {
    *attributes = (pthread_attr_t) { .__stack_size = 8 << 20 };
    return 0;
}

int pthread_attr_destroy(pthread_attr_t *attributes) { return 0; }
int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state) { attributes->__is_detached = state; return 0; }
int pthread_attr_getdetachstate(pthread_attr_t *attributes, int *state) {
    *state = attributes->__is_detached;
    return 0;
}
int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size) { attributes->__stack_size = size; return 0; }
int pthread_attr_getstacksize(pthread_attr_t *attributes, size_t *size) { *size = attributes->__stack_size; return 0; }
int pthread_attr_setscope(pthread_attr_t *attributes, int scope) { return 0; }
int pthread_attr_setguardsize(pthread_attr_t *attributes, size_t size) { return 0; }
int pthread_setconcurrency(int level) { return 0; }
int pthread_setname_np(pthread_t thread, const char *name) { return 0; }
int pthread_yield(void) { return 0; }

/* A run that cancels a thread is not followed, so these are only remembered. */
_Thread_local int sys_cancel_state, sys_cancel_type;
int sys_replace(int *setting, int new, int *old) { if (old) *old = *setting; *setting = new; return 0; }
int pthread_setcancelstate(int state, int *old) { return sys_replace(&sys_cancel_state, state, old); }
int pthread_setcanceltype(int type, int *old) { return sys_replace(&sys_cancel_type, type, old); }
void pthread_testcancel(void) {}

/* Every schedule is searched, whatever the policy and the priority. */
struct sched_param { int sched_priority; };
enum { SCHED_OTHER, SCHED_FIFO, SCHED_RR, PTHREAD_INHERIT_SCHED = 0, PTHREAD_EXPLICIT_SCHED };
int sched_get_priority_min(int policy) { return policy != SCHED_OTHER; }
int sched_get_priority_max(int policy) { return policy != SCHED_OTHER ? 99 : 0; }
int pthread_attr_setinheritsched(pthread_attr_t *attributes, int inherits) { return 0; }
int pthread_attr_setschedpolicy(pthread_attr_t *attributes, int policy) { return 0; }
int pthread_attr_setschedparam(pthread_attr_t *attributes, const struct sched_param *priority) { return 0; }
int pthread_setschedparam(pthread_t thread, int policy, const struct sched_param *priority) { return 0; }

pthread_t pthread_self(void) { return sys_own(); }
int pthread_equal(pthread_t one, pthread_t other) { return one == other; }
int pthread_detach(pthread_t thread) { sys_detach(thread); return 0; }

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *), void *argument) {
    sys_spawn(thread, routine, argument, attributes && attributes->__is_detached);
    return 0;
}

int pthread_join(pthread_t thread, void **result) {
    void *given = sys_join(thread);
    if (result) *result = given;
    return 0;
}

/* What a thread has to do when it ends. */
struct sys_duty { struct sys_duty *next; void (*routine)(void *); void *argument; pthread_key_t key; };
_Thread_local struct sys_duty *sys_handlers, *sys_specifics;

struct sys_duty *sys_add_duty(struct sys_duty **list, void (*routine)(void *), void *argument, pthread_key_t key) {
    struct sys_duty *duty = malloc(sizeof *duty);
    *duty = (struct sys_duty) { *list, routine, argument, key };
    return *list = duty;
}

void sys_end_duty(struct sys_duty **list, int is_done) {
    struct sys_duty duty = **list;
    free(*list);
    *list = duty.next;
    if (is_done) duty.routine(duty.argument);
}

void __pthread_cleanup_push(void (*routine)(void *), void *argument) {
    sys_add_duty(&sys_handlers, routine, argument, 0);
}
void __pthread_cleanup_pop(int executes) { sys_end_duty(&sys_handlers, executes); }

void (*_Atomic sys_destructors[128])(void *);
_Atomic pthread_key_t sys_key_count;

int pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    pthread_key_t new = sys_key_count++;
    if (new >= 128) sys_unmodelled("makes more than 128 keys, which is not modelled");
    sys_destructors[new] = destructor;
    *key = new;
    return 0;
}

int pthread_key_delete(pthread_key_t key) { sys_destructors[key] = 0; return 0; }

struct sys_duty *sys_specific(pthread_key_t key) {
    struct sys_duty *entry = sys_specifics;
    while (entry && entry->key != key) entry = entry->next;
    return entry ?: sys_add_duty(&sys_specifics, 0, 0, key);
}

void *pthread_getspecific(pthread_key_t key) { return sys_specific(key)->argument; }
int pthread_setspecific(pthread_key_t key, const void *value) { sys_specific(key)->argument = value; return 0; }

void pthread_exit(void *result) {
    while (sys_handlers) sys_end_duty(&sys_handlers, 1);
    while (sys_specifics) {
        sys_specifics->routine = sys_destructors[sys_specifics->key];
        sys_end_duty(&sys_specifics, sys_specifics->routine && sys_specifics->argument);
    }
    sys_unwind();
    sys_finish(result);
}

void sys_run_thread(void *(*routine)(void *), void *argument) { pthread_exit(routine(argument)); }
