/* stdio.h. What is written goes nowhere, and no file can be opened. */

typedef struct sys_file FILE;
FILE *stdin = (FILE *) 8, *stdout = (FILE *) 16, *stderr = (FILE *) 24;

int vprintf(const char *format, va_list arguments) { return sys_format(0, -1, format, arguments); }
int vfprintf(FILE *file, const char *format, va_list arguments) { return vprintf(format, arguments); }
int vsnprintf(char *to, size_t room, const char *format, va_list arguments) {
    return sys_format(to, room > INT_MAX ? INT_MAX : room, format, arguments);
}
int vsprintf(char *to, const char *format, va_list arguments) { return vsnprintf(to, -1, format, arguments); }

int printf(const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vprintf(format, arguments);
}

int fprintf(FILE *file, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vprintf(format, arguments);
}

int snprintf(char *to, size_t room, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vsnprintf(to, room, format, arguments);
}

int sprintf(char *to, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    return vsprintf(to, format, arguments);
}

int puts(const char *text) { return printf("%s\n", text); }
int fputs(const char *text, FILE *file) { printf("%s", text); return 1; }
int putchar(int c) { printf("%c", c); return c & 255; }
int fputc(int c, FILE *file) { return putchar(c); }
int putc(int c, FILE *file) { return putchar(c); }
void perror(const char *text) { if (text) puts(text); }
int fflush(FILE *file) { return 0; }
void setbuf(FILE *file, char *buffer) {}
int setvbuf(FILE *file, char *buffer, int mode, size_t size) { return 0; }

size_t fwrite(const void *from, size_t size, size_t count, FILE *file) {
    for (const char *at = from; at < from + size * count; at++) putchar(*at);
    return count;
}

void sys_store_integer(void *to, int size, long value) { sys_copy(to, &value, size); }

/* The conversions for numbers, words and characters, without widths. */
int sscanf(const char *text, const char *format, ...) {
    va_list arguments;
    __builtin_va_start(arguments, format);
    int count = 0;
    for (; *format; format++) {
        if (isspace(*format) || (*format == '%' && format[1] != 'c'))
            while (isspace(*text)) text++;
        if (isspace(*format)) continue;
        if (!*text) return count ? count : EOF;
        if (*format != '%' || *++format == '%') {
            if (*text++ != *format) break;
            continue;
        }
        int size = 4;
        for (; *format == 'l' || *format == 'z' || *format == 'h'; format++) size = *format == 'h' ? size / 2 : 8;
        char *to = __builtin_va_arg(arguments, char *), *end = text;
        if (*format == 'c') {
            *to = *end++;
        } else if (*format == 's') {
            while (*end && !isspace(*end)) *to++ = *end++;
            *to = 0;
        } else if (*format == 'f') {
            double value = strtod(text, &end);
            if (end != text && size == 8) *(double *) to = value;
            else if (end != text) *(float *) to = value;
        } else if (*format && strchr("diux", *format)) {
            long value = strtoul(text, &end, *format == 'x' ? 16 : *format == 'i' ? 0 : 10);
            if (end != text) sys_store_integer(to, size, value);
        } else {
            sys_unmodelled("scans with a conversion that is not modelled");
        }
        if (end == text) break;
        text = end;
        count++;
    }
    return count;
}
