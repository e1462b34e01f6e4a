// A message that is freed too soon
// main frees the message while the printer may still need it. Step through the schedule to watch the heap, then join first.

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct message {
    int copies;
    char text[8];
};

void *printer(void *argument) {
    struct message *message = argument;
    printf("%d x %s\n", message->copies, message->text);
    return NULL;
}

int main(void) {
    struct message *message = malloc(sizeof *message);
    message->copies = 2;
    strcpy(message->text, "hello");
    pthread_t thread;
    pthread_create(&thread, NULL, printer, message);
    free(message);
    pthread_join(thread, NULL);
    return 0;
}
