/* The conventions of SV-COMP, and the functions of ConRepair's dialect. */

_Bool __VERIFIER_nondet_bool(void) { return sys_choose(2); }
char __VERIFIER_nondet_char(void) { return sys_between(-128, 127); }
unsigned char __VERIFIER_nondet_uchar(void) { return sys_between(0, 255); }
short __VERIFIER_nondet_short(void) { return sys_between(-32768, 32767); }
unsigned short __VERIFIER_nondet_ushort(void) { return sys_between(0, 65535); }
int __VERIFIER_nondet_int(void) { return sys_between(INT_MIN, INT_MAX); }
unsigned __VERIFIER_nondet_uint(void) { return sys_between(0, -1U); }
unsigned __VERIFIER_nondet_unsigned(void) { return sys_between(0, -1U); }
long __VERIFIER_nondet_long(void) { return sys_between(1UL << 63, -1UL / 2); }
unsigned long __VERIFIER_nondet_ulong(void) { return sys_between(0, -1); }
long __VERIFIER_nondet_longlong(void) { return __VERIFIER_nondet_long(); }
unsigned long __VERIFIER_nondet_ulonglong(void) { return __VERIFIER_nondet_ulong(); }
size_t __VERIFIER_nondet_size_t(void) { return __VERIFIER_nondet_ulong(); }
float __VERIFIER_nondet_float(void) { return sys_opaque(0); }
double __VERIFIER_nondet_double(void) { return sys_opaque(0); }
void *__VERIFIER_nondet_pointer(void) { return (void *) sys_opaque(0); }

void __VERIFIER_assume(long holds) { if (!holds) sys_discard(); }
void __VERIFIER_assert(long holds) { if (!holds) sys_fail(); }
void __VERIFIER_atomic_begin(void) { sys_enter(0); }
void __VERIFIER_atomic_end(void) { sys_leave(); }

int nondet_int(void) { return __VERIFIER_nondet_int(); }
void atomicBegin(void) { sys_enter(0); }
void atomicEnd(void) { sys_leave(); }
void beginAtomic(void) { sys_enter(0); }
void endAtomic(void) { sys_leave(); }
void noReorderBegin(void) {}
void noReorderEnd(void) {}
void beginNoReorder(void) {}
void endNoReorder(void) {}
