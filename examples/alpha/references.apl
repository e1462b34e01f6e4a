% Polymorphism meets references
% ML's `let` without the value restriction. No small program goes wrong, so the check has to sample. Then ask for a repair.

id : name_type.

nat : type.
z : nat.
s : nat -> nat.

ty : type.
void : ty.
boolean : ty.
cell : ty -> ty.
arrow : (ty,ty) -> ty.

tm : type.
skip : tm.
yes : tm.
flip : tm -> tm.
no : tm.
var : id -> tm.
lam : id\tm -> tm.
app : (tm,tm) -> tm.
let : (tm,id\tm) -> tm.
seq : (tm,tm) -> tm.
ref : tm -> tm.
get : tm -> tm.
set : (tm,tm) -> tm.
loc : nat -> tm.

pred value(tm).
value(skip).
value(yes).
value(no).
value(lam(_)).
value(loc(_)).

% A polymorphic variable has every type that its definition has.
entry : type.
mono : ty -> entry.
poly : tm -> entry.

pred lookup([(id,entry)],id,entry).
lookup([(X,E)|_],X,E).
lookup([(Y,_)|G],X,E) :- X # Y, lookup(G,X,E).

pred typeof([(id,entry)],tm,ty).
typeof(_,skip,void).
typeof(_,yes,boolean).
typeof(_,no,boolean).
typeof(G,flip(M),boolean) :- typeof(G,M,boolean).
typeof(G,var(X),T) :- lookup(G,X,mono(T)).
typeof(G,var(X),T) :- lookup(G,X,poly(M)), typeof(G,M,T).
typeof(G,lam(B),arrow(S,T)) :- new x. typeof([(x,mono(S))|G],B@x,T).
typeof(G,app(F,A),T) :- typeof(G,F,arrow(S,T)), typeof(G,A,S).
typeof(G,let(M,B),T) :- typeof(G,M,_), new x. typeof([(x,poly(M))|G],B@x,T).
typeof(G,seq(M,N),T) :- typeof(G,M,void), typeof(G,N,T).
typeof(G,ref(M),cell(T)) :- typeof(G,M,T).
typeof(G,get(M),T) :- typeof(G,M,cell(T)).
typeof(G,set(M,N),void) :- typeof(G,M,cell(T)), typeof(G,N,T).

pred allocate([tm],tm,nat,[tm]).
allocate([],V,z,[V]).
allocate([W|H],V,s(I),[W|H']) :- allocate(H,V,I,H').

pred fetch([tm],nat,tm).
fetch([V|_],z,V).
fetch([_|H],s(I),V) :- fetch(H,I,V).

pred update([tm],nat,tm,[tm]).
update([_|H],z,V,[V|H]).
update([W|H],s(I),V,[W|H']) :- update(H,I,V,H').

#context around : tm = flip(around) ; app(around,_) ; app(value,around) ; let(around,_) ; seq(around,_)
                     ; ref(around) ; get(around) ; set(around,_) ; set(value,around).

type state = ([tm],tm).

pred reduce(state,state).
reduce((H,flip(yes)),(H,no)).
reduce((H,flip(no)),(H,yes)).
reduce((H,app(lam(B),V)),(H,M)) :- value(V), M = instantiate(B,V).
reduce((H,let(V,B)),(H,M)) :- value(V), M = instantiate(B,V).
reduce((H,seq(skip,M)),(H,M)).
reduce((H,ref(V)),(H',loc(I))) :- value(V), allocate(H,V,I,H').
reduce((H,get(loc(I))),(H,V)) :- fetch(H,I,V).
reduce((H,set(loc(I),V)),(H',skip)) :- value(V), update(H,I,V,H').

pred step(state,state).
step((H,M),(H',N)) :- M = around(E,R), reduce((H,R),(H',R')), N = around(E,R').

pred finishes(state).
finishes((_,V)) :- value(V).
finishes(A) :- step(A,B), finishes(B).

? typeof([],let(lam(x\var(x)),f\app(app(var(f),var(f)),yes)),T).

#check "safety" 8 : typeof([],M,_) => finishes(([],M)).
