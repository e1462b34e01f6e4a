// A data race
// No assertion fails, but one thread reads the count without the mutex. Repair takes the lock that the other uses.

#include <pthread.h>
#include <stdio.h>

pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
int served = 0;

void *server(void *unused) {
    for (int i = 0; i < 2; i++) {
        pthread_mutex_lock(&mutex);
        served++;
        pthread_mutex_unlock(&mutex);
    }
    return NULL;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, server, NULL);
    printf("%d served so far\n", served);
    pthread_join(thread, NULL);
    return 0;
}
