/* The library has the values. */
#define PTHREAD_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define PTHREAD_COND_INITIALIZER PTHREAD_COND_INITIALIZER
#define PTHREAD_RWLOCK_INITIALIZER PTHREAD_RWLOCK_INITIALIZER
#define PTHREAD_ONCE_INIT PTHREAD_ONCE_INIT
#define PTHREAD_BARRIER_SERIAL_THREAD PTHREAD_BARRIER_SERIAL_THREAD
#define PTHREAD_CREATE_JOINABLE PTHREAD_CREATE_JOINABLE
#define PTHREAD_CREATE_DETACHED PTHREAD_CREATE_DETACHED
#define PTHREAD_STACK_MIN PTHREAD_STACK_MIN
#define PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP { .__kind = 1 }
#define PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP { .__kind = 2 }
#define PTHREAD_CANCELED ((void *) -1)
#define pthread_cleanup_push(routine, argument) do { __pthread_cleanup_push(routine, argument);
#define pthread_cleanup_pop(executes) __pthread_cleanup_pop(executes); } while (0)
#define thread_local _Thread_local
