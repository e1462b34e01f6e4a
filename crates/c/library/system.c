/* Time, and the little of unistd.h that needs no file. Sleeping orders nothing, and the clock is not modelled. */

unsigned sleep(unsigned seconds) { sys_rest(); return 0; }
int usleep(useconds_t microseconds) { return sleep(0); }
int nanosleep(const struct timespec *span, struct timespec *left) { return sleep(0); }
int sched_yield(void) { return 0; }
void ia32_pause(void) {}

int pause(void) {
    for (;;) sys_rest();
}

time_t time(time_t *to) {
    time_t now = sys_between(0, INT_MAX);
    if (to) *to = now;
    return now;
}

clock_t clock(void) { return sys_opaque(1000); }
double difftime(time_t late, time_t early) { return late - early; }

int clock_gettime(clockid_t clock, struct timespec *now) {
    now->tv_sec = now->tv_nsec = sys_opaque(1000);
    return 0;
}

int timespec_get(struct timespec *now, int base) { clock_gettime(0, now); return base; }

int gettimeofday(struct timeval *now, struct timezone *zone) {
    if (zone) *zone = (struct timezone) { sys_opaque(0) };
    return clock_gettime(0, (struct timespec *) now);
}

pid_t getpid(void) { return sys_opaque(1001); }
pid_t gettid(void) { return 1000 + sys_own(); }
long sysconf(int name) { return sys_opaque(name == 30 ? 4096 : 2); }

ssize_t write(int file, const void *from, size_t size) {
    if (file != 1 && file != 2) sys_unmodelled("writes to a file, which is not modelled");
    return fwrite(from, 1, size, stdout);
}

char *optarg;
int optind = 1, opterr = 1, optopt;

int getopt(int count, char *const *words, const char *options) {
    static int letter;
    if (optind >= count) return -1;
    char *word = words[optind];
    if (word[0] != '-' || !word[1]) {
        for (int later = optind + 1; later < count; later++)
            if (words[later][0] == '-') sys_unmodelled("has an option after an operand, which is not modelled");
        return -1;
    }
    if (!strcmp(word, "--")) return optind++, -1;
    optopt = word[++letter];
    char *known = optopt == ':' ? 0 : strchr(options, optopt), *rest = word + letter + 1;
    int takes_value = known && known[1] == ':';
    if (takes_value || !*rest) optind++, letter = 0;
    optarg = takes_value && *rest ? rest : 0;
    if (takes_value && !*rest && known[2] != ':') {
        if (optind >= count) return *options == ':' ? ':' : '?';
        optarg = words[optind++];
    }
    return known ? optopt : '?';
}
