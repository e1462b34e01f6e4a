// A flag that orders nothing
// Every interleaving is fine, but relaxed atomics do not publish the data. Repair finds the weakest orders that do.

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

int data;
atomic_int ready;

void *writer(void *unused) {
    data = 42;
    atomic_store_explicit(&ready, 1, memory_order_relaxed);
    return NULL;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, writer, NULL);
    while (!atomic_load_explicit(&ready, memory_order_relaxed)) {
    }
    assert(data == 42);
    pthread_join(thread, NULL);
    return 0;
}
