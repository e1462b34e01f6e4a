/* What programs for the verifier SMACK expect. */
#define assume __VERIFIER_assume
