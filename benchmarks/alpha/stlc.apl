% The simply typed lambda calculus with integers and lists of integers, evaluated by value.

id : name_type.

ty : type.
number : ty.
numbers : ty.
arrow : (ty,ty) -> ty.

constant : type.
add : constant.
empty : constant.
prepend : constant.
first : constant.
rest : constant.

tm : type.
var : id -> tm.
lam : (ty,id\tm) -> tm.
app : (tm,tm) -> tm.
lit : int -> tm.
con : constant -> tm.

pred signature(constant,ty).
signature(add,arrow(number,arrow(number,number))).
signature(empty,numbers).
signature(prepend,arrow(number,arrow(numbers,numbers))).
signature(first,arrow(numbers,number)).
signature(rest,arrow(numbers,numbers)).

pred lookup([(id,ty)],id,ty).
lookup([(X,T)|_],X,T).
lookup([(Y,_)|G],X,T) :- X # Y, lookup(G,X,T).

pred typeof([(id,ty)],tm,ty).
typeof(G,var(X),T) :- lookup(G,X,T).
typeof(G,lam(S,B),arrow(S,T)) :- new x. typeof([(x,S)|G],B@x,T).
typeof(G,app(F,A),T) :- typeof(G,F,arrow(S,T)), typeof(G,A,S).
typeof(_,lit(_),number).
typeof(_,con(C),T) :- signature(C,T).

pred value(tm).
value(lam(_,_)).
value(lit(_)).
value(con(_)).
value(app(con(add),V)) :- value(V).
value(app(con(prepend),V)) :- value(V).
value(app(app(con(prepend),V),W)) :- value(V), value(W).

#context around : tm = app(around,_) ; app(value,around).

pred reduce(tm,tm).
reduce(app(lam(_,B),V),instantiate(B,V)) :- value(V).
reduce(app(app(con(add),lit(I)),lit(J)),lit(K)) :- K is I + J.
reduce(app(con(first),app(app(con(prepend),V),W)),V) :- value(V), value(W).
reduce(app(con(rest),app(app(con(prepend),V),W)),W) :- value(V), value(W).

pred step(tm,tm).
step(M,N) :- M = around(E,R), reduce(R,R'), N = around(E,R').

pred aborts(tm).
aborts(around(_,app(con(first),con(empty)))).
aborts(around(_,app(con(rest),con(empty)))).

#check "preservation" 8 : typeof([],M,T), step(M,N) => typeof([],N,T).
#check "progress" 8 : typeof([],M,_) => value(M) ; aborts(M) ; exists N. step(M,N).
