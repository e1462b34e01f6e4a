#lang racket/base
;; racket redex.rkt MODEL NUMBER GENERATOR SECONDS
;; Runs one generator of Racket's package redex-benchmark on its own version of a bug. Prints the CPU seconds to the
;; first counterexample, without loading, or "no". An exception in the check counts as a counterexample.

(define-values (model number generator seconds) (apply values (vector->list (current-command-line-arguments))))

(define folder (hash-ref (hash "stlc" "stlc+lists" "stlc-sub" "stlc-subst") model model))
(define submodule (hash-ref (hash "grammar" 'adhoc-mod "enum" 'enum-mod "ordered" 'ordered-mod "typed" 'typed-mod) generator))
(define bug (string->symbol (format "redex/benchmark/models/~a/~a-~a" folder model number)))

(define generate ((dynamic-require `(submod ,bug generators ,submodule) 'get-generator)))
(define holds? (dynamic-require `(submod ,bug generators check-mod) 'check))

(define start (current-process-milliseconds))
(define (elapsed) (/ (- (current-process-milliseconds) start) 1000.0))
(define found #f)
(define search
  (thread (λ ()
            (let try ()
              (define term (generate))
              (if (with-handlers ([exn:fail? (λ (_) #f)]) (holds? term))
                  (try)
                  (set! found (elapsed)))))))

(let wait ()
  (unless (or (sync/timeout 0.05 search) (> (elapsed) (string->number seconds)))
    (wait)))
(printf "\n~a\n" (if found (real->decimal-string found 2) "no"))
