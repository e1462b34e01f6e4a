/* string.h and ctype.h. */

void *malloc(size_t size);

void *memmove(void *to, const void *from, size_t size) { sys_copy(to, from, size); return to; }
void *memcpy(void *to, const void *from, size_t size) { sys_copy(to, from, size); return to; }
void *memset(void *to, int byte, size_t size) { sys_fill(to, byte & 255, size); return to; }
void bzero(void *to, size_t size) { sys_fill(to, 0, size); }

int memcmp(const void *one, const void *other, size_t size) {
    for (const unsigned char *a = one, *b = other; size--; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

void *memchr(const void *from, int byte, size_t size) {
    for (unsigned char *at = from; size--; at++)
        if (*at == (unsigned char) byte) return at;
    return 0;
}

int isdigit(int c) { return c >= '0' && c <= '9'; }
int isupper(int c) { return c >= 'A' && c <= 'Z'; }
int islower(int c) { return c >= 'a' && c <= 'z'; }
int isalpha(int c) { return isupper(c) || islower(c); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isspace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
int isprint(int c) { return c >= ' ' && c <= '~'; }
int ispunct(int c) { return isprint(c) && c != ' ' && !isalnum(c); }
int tolower(int c) { return isupper(c) ? c + 32 : c; }
int toupper(int c) { return islower(c) ? c - 32 : c; }
int isxdigit(int c) { return isdigit(c) || (tolower(c) >= 'a' && tolower(c) <= 'f'); }

size_t strnlen(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}

size_t strlen(const char *text) { return strnlen(text, -1); }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
char *strcat(char *to, const char *from) { strcpy(to + strlen(to), from); return to; }

char *strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

char *strncat(char *to, const char *from, size_t most) {
    size_t length = strnlen(from, most);
    ((char *) memcpy(to + strlen(to), from, length))[length] = 0;
    return to;
}

char *strndup(const char *text, size_t most) {
    char *copy = malloc(strnlen(text, most) + 1);
    *copy = 0;
    return strncat(copy, text, most);
}

char *strdup(const char *text) { return strndup(text, -1); }

int strncmp(const char *one, const char *other, size_t most) {
    for (const unsigned char *a = one, *b = other; most--; a++, b++)
        if (*a != *b || !*a) return *a - *b;
    return 0;
}

int strcmp(const char *one, const char *other) { return strncmp(one, other, -1); }

int strcasecmp(const char *one, const char *other) {
    const unsigned char *a = one, *b = other;
    while (*a && tolower(*a) == tolower(*b)) a++, b++;
    return tolower(*a) - tolower(*b);
}

char *strchr(const char *text, int c) { return memchr(text, c, strlen(text) + 1); }

char *strrchr(const char *text, int c) {
    for (long at = strlen(text); at >= 0; at--)
        if (text[at] == (char) c) return text + at;
    return 0;
}

char *strstr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncmp(text, part, length); text++)
        if (!*text) return 0;
    return text;
}

size_t sys_span(const char *text, const char *set, int is_inside) {
    size_t length = 0;
    while (text[length] && !strchr(set, text[length]) != is_inside) length++;
    return length;
}

size_t strspn(const char *text, const char *set) { return sys_span(text, set, 1); }
size_t strcspn(const char *text, const char *set) { return sys_span(text, set, 0); }

char *strtok_r(char *text, const char *separators, char **rest) {
    if (!text) text = *rest;
    text += strspn(text, separators);
    char *end = text + strcspn(text, separators);
    *rest = *end ? end + 1 : end;
    if (*end) *end = 0;
    return *text ? text : 0;
}

char *strtok(char *text, const char *separators) {
    static char *strtok_position;
    return strtok_r(text, separators, &strtok_position);
}

char *strerror(int number) { return "Error"; }
