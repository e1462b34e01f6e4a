% The calculus of stlc.apl with lists of any type. Each use of a list constant says at which type it is used.

id : name_type.
tid : name_type.

ty : type.
number : ty.
seq : ty -> ty.
arrow : (ty,ty) -> ty.
tvar : tid -> ty.

constant : type.
empty : constant.
prepend : constant.
first : constant.
rest : constant.

tm : type.
var : id -> tm.
lam : (ty,id\tm) -> tm.
app : (tm,tm) -> tm.
lit : int -> tm.
add : tm.
at : (constant,ty) -> tm.

pred scheme(constant,tid\ty).
scheme(empty,a\seq(tvar(a))).
scheme(prepend,a\arrow(tvar(a),arrow(seq(tvar(a)),seq(tvar(a))))).
scheme(first,a\arrow(seq(tvar(a)),tvar(a))).
scheme(rest,a\arrow(seq(tvar(a)),seq(tvar(a)))).

pred lookup([(id,ty)],id,ty).
lookup([(X,T)|_],X,T).
lookup([(Y,_)|G],X,T) :- X # Y, lookup(G,X,T).

pred typeof([(id,ty)],tm,ty).
typeof(G,var(X),T) :- lookup(G,X,T).
typeof(G,lam(S,B),arrow(S,T)) :- new x. typeof([(x,S)|G],B@x,T).
typeof(G,app(F,A),T) :- typeof(G,F,arrow(S,T)), typeof(G,A,S).
typeof(_,lit(_),number).
typeof(_,add,arrow(number,arrow(number,number))).
typeof(_,at(C,S),T) :- scheme(C,B), T = instantiate(B,S).

pred value(tm).
value(lam(_,_)).
value(lit(_)).
value(add).
value(at(_,_)).
value(app(add,V)) :- value(V).
value(app(at(prepend,_),V)) :- value(V).
value(app(app(at(prepend,_),V),W)) :- value(V), value(W).

#context around : tm = app(around,_) ; app(value,around).

pred reduce(tm,tm).
reduce(app(lam(_,B),V),instantiate(B,V)) :- value(V).
reduce(app(app(add,lit(I)),lit(J)),lit(K)) :- K is I + J.
reduce(app(at(first,_),app(app(at(prepend,_),V),W)),V) :- value(V), value(W).
reduce(app(at(rest,_),app(app(at(prepend,_),V),W)),W) :- value(V), value(W).

pred step(tm,tm).
step(M,N) :- M = around(E,R), reduce(R,R'), N = around(E,R').

pred aborts(tm).
aborts(around(_,app(at(first,_),at(empty,_)))).
aborts(around(_,app(at(rest,_),at(empty,_)))).

#check "preservation" 8 : typeof([],M,T), step(M,N) => typeof([],N,T).
#check "progress" 8 : typeof([],M,_) => value(M) ; aborts(M) ; exists N. step(M,N).
