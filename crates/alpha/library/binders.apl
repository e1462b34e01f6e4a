namespace Binders (

% A term of type T under any number of binders of type N, as in bind(x\bind(y\body(M))).
many : name_type -> type -> type.
body : T -> many N T.
bind : N\many N T -> many N T.

% unbind(B,Xs,M): M is the body of B, with the new names Xs for its bound ones.
pred unbind(many N T,[N],T).
unbind(body(M),[],M).
unbind(bind(B),[X|Xs],M) :- X = a, unbind(B@a,Xs,M).

% bind_all(Xs,M) binds the names Xs in M.
func bind_all([N],T) = many N T.
bind_all([],M) = body(M).
bind_all([X|Xs],M) = bind(B) :- new a. B@a = subst(bind_all(Xs,M),X,a).

% instantiate_all(B,Vs) is the body of B, with the terms Vs for its bound names.
func instantiate_all(many N T,[V]) = T.
instantiate_all(body(M),[]) = M.
instantiate_all(bind(B),[V|Vs]) = instantiate_all(instantiate(B,V),Vs).

% all_fresh(Xs,M): none of the names Xs is free in M.
pred all_fresh([N],T).
all_fresh([],_).
all_fresh([X|Xs],M) :- X # M, all_fresh(Xs,M).

).
