/* Hints for the verifiers GenMC and Dartagnan, which mean nothing here. */
#define __VERIFIER_loop_bound(laps) ((void) 0)
#define __VERIFIER_loop_begin() ((void) 0)
#define __VERIFIER_spin_start() ((void) 0)
#define __VERIFIER_spin_end(holds) ((void) 0)
#define __VERIFIER_final_CAS(exchange) (exchange)
#define __VERIFIER_helped_CAS(exchange) ({ exchange; })
#define __VERIFIER_helping_CAS(exchange) ({ exchange; })
#define __VERIFIER_local_write(write) (write)
#define __VERIFIER_final_write(write) (write)
/* Hazard pointers. What is retired is never freed. */
#define __VERIFIER_hp_t char
#define __VERIFIER_hp_alloc() ((char *) 1)
#define __VERIFIER_hp_protect(hazard, pointer) atomic_load(pointer)
#define __VERIFIER_hp_clear(hazard) ((void) 0)
#define __VERIFIER_hp_free(hazard) ((void) 0)
#define __VERIFIER_hp_retire(node) ((void) 0)
