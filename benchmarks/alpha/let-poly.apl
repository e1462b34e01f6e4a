% ML with lists and references, whose types are inferred by unification (Milner 1978), under the value restriction
% (Wright 1995). A polymorphic `let` is typed by typing its definition anew at each use.

id : name_type.

nat : type.
z : nat.
s : nat -> nat.

ty : type.
number : ty.
seq : ty -> ty.
cell : ty -> ty.
arrow : (ty,ty) -> ty.
meta : nat -> ty.

constant : type.
zero : constant.
add : constant.
empty : constant.
prepend : constant.
first : constant.
rest : constant.
make : constant.
read : constant.
write : constant.

tm : type.
var : id -> tm.
lam : id\tm -> tm.
app : (tm,tm) -> tm.
let : (tm,id\tm) -> tm.
con : constant -> tm.
loc : nat -> tm.

pred apart(nat,nat).
apart(z,s(_)).
apart(s(_),z).
apart(s(I),s(J)) :- apart(I,J).

pred nth([A],nat,A).
nth([X|_],z,X).
nth([_|Xs],s(I),X) :- nth(Xs,I,X).

pred value(tm).
value(lam(_)).
value(con(_)).
value(loc(_)).
value(app(con(add),V)) :- value(V).
value(app(con(write),V)) :- value(V).
value(app(con(prepend),V)) :- value(V).
value(app(app(con(prepend),V),W)) :- value(V), value(W).

% Unification.

type solution = [(nat,ty)].

func assign(nat,ty,ty) = ty.
assign(_,_,number) = number.
assign(I,U,seq(T)) = seq(assign(I,U,T)).
assign(I,U,cell(T)) = cell(assign(I,U,T)).
assign(I,U,arrow(S,T)) = arrow(assign(I,U,S),assign(I,U,T)).
assign(I,U,meta(I)) = U.
assign(I,_,meta(J)) = meta(J) :- apart(I,J).

func assign_all(nat,ty,[(ty,ty)]) = [(ty,ty)].
assign_all(_,_,[]) = [].
assign_all(I,U,[(S,T)|Es]) = [(assign(I,U,S),assign(I,U,T))|assign_all(I,U,Es)].

% The latest assignment stands first.
func under(solution,ty) = ty.
under([],T) = T.
under([(I,U)|Q],T) = assign(I,U,under(Q,T)).

pred absent(nat,ty).
absent(_,number).
absent(I,seq(T)) :- absent(I,T).
absent(I,cell(T)) :- absent(I,T).
absent(I,arrow(S,T)) :- absent(I,S), absent(I,T).
absent(I,meta(J)) :- apart(I,J).

pred known(ty).
known(number).
known(seq(_)).
known(cell(_)).
known(arrow(_,_)).

pred solve([(ty,ty)],solution,solution).
solve([],Q,Q).
solve([(number,number)|Es],Q,Q') :- solve(Es,Q,Q').
solve([(seq(S),seq(T))|Es],Q,Q') :- solve([(S,T)|Es],Q,Q').
solve([(cell(S),cell(T))|Es],Q,Q') :- solve([(S,T)|Es],Q,Q').
solve([(arrow(S,T),arrow(S',T'))|Es],Q,Q') :- solve([(S,S'),(T,T')|Es],Q,Q').
solve([(meta(I),meta(I))|Es],Q,Q') :- solve(Es,Q,Q').
solve([(meta(I),T)|Es],Q,Q') :- absent(I,T), solve(assign_all(I,T,Es),[(I,T)|Q],Q').
solve([(T,meta(I))|Es],Q,Q') :- known(T), solve([(meta(I),T)|Es],Q,Q').

% Inference. Its state is the next unused type variable and the solution so far.

state : type.
next : (nat,solution) -> state.

func signature(constant,ty) = ty.
signature(zero,_) = number.
signature(add,_) = arrow(number,arrow(number,number)).
signature(empty,A) = seq(A).
signature(prepend,A) = arrow(A,arrow(seq(A),seq(A))).
signature(first,A) = arrow(seq(A),A).
signature(rest,A) = arrow(seq(A),seq(A)).
signature(make,A) = arrow(A,cell(A)).
signature(read,A) = arrow(cell(A),A).
signature(write,A) = arrow(cell(A),arrow(A,A)).

entry : type.
mono : ty -> entry.
poly : tm -> entry.

pred lookup([(id,entry)],id,entry).
lookup([(X,E)|_],X,E).
lookup([(Y,_)|G],X,E) :- X # Y, lookup(G,X,E).

% infer(Cells,G,M,T,Before,After), where the list Cells has the type of what each location holds.
pred infer([ty],[(id,entry)],tm,ty,state,state).
infer(_,_,con(C),signature(C,meta(I)),next(I,Q),next(s(I),Q)).
infer(L,_,loc(I),cell(T),A,A) :- nth(L,I,T).
infer(_,G,var(X),T,A,A) :- lookup(G,X,mono(T)).
infer(L,G,var(X),T,A,B) :- lookup(G,X,poly(M)), infer(L,G,M,T,A,B).
infer(L,G,lam(Body),arrow(meta(I),T),next(I,Q),B) :- new x. infer(L,[(x,mono(meta(I)))|G],Body@x,T,next(s(I),Q),B).
infer(L,G,app(F,M),meta(I),A,next(s(I),Q')) :-
  infer(L,G,F,T,A,B), infer(L,G,M,S,B,next(I,Q)), solve([(under(Q,T),arrow(under(Q,S),meta(I)))],Q,Q').
infer(L,G,let(M,Body),T,A,C) :- infer(L,G,M,S,A,B), new x. infer(L,[(x,mono(S))|G],Body@x,T,B,C).
infer(L,G,let(M,Body),T,A,C) :- infer(L,G,M,_,A,B), value(M), new x. infer(L,[(x,poly(M))|G],Body@x,T,B,C).

pred unknowns([tm],nat,[ty],nat).
unknowns([],I,[],I).
unknowns([_|Vs],I,[meta(I)|L],J) :- unknowns(Vs,s(I),L,J).

pred stored([ty],[tm],[ty],state,state).
stored(_,[],[],A,A).
stored(L,[V|Vs],[T|Ts],A,C) :-
  infer(L,[],V,S,A,next(I,Q)), solve([(under(Q,S),under(Q,T))],Q,Q'), stored(L,Vs,Ts,next(I,Q'),C).

pred typable([tm],tm).
typable(H,M) :- unknowns(H,z,L,I), stored(L,H,L,next(I,[]),A), infer(L,[],M,_,A,_).

% Evaluation.

#context around : tm = app(around,_) ; app(value,around) ; let(around,_).

pred allocate([tm],tm,nat,[tm]).
allocate([],V,z,[V]).
allocate([W|H],V,s(I),[W|H']) :- allocate(H,V,I,H').

pred update([tm],nat,tm,[tm]).
update([_|H],z,V,[V|H]).
update([W|H],s(I),V,[W|H']) :- update(H,I,V,H').

pred reduce([tm],tm,[tm],tm).
reduce(H,app(lam(B),V),H,N) :- value(V), N = instantiate(B,V).
reduce(H,let(V,B),H,N) :- value(V), N = instantiate(B,V).
reduce(H,app(app(con(add),con(zero)),con(zero)),H,con(zero)).
reduce(H,app(con(first),app(app(con(prepend),V),W)),H,V) :- value(V), value(W).
reduce(H,app(con(rest),app(app(con(prepend),V),W)),H,W) :- value(V), value(W).
reduce(H,app(con(make),V),H',loc(I)) :- value(V), allocate(H,V,I,H').
reduce(H,app(con(read),loc(I)),H,V) :- nth(H,I,V).
reduce(H,app(app(con(write),loc(I)),V),H',V) :- value(V), update(H,I,V,H').

pred aborts(tm).
aborts(around(_,app(con(first),con(empty)))).
aborts(around(_,app(con(rest),con(empty)))).

% For so many steps, the machine is not stuck and its state has a type.
pred sound(nat,[tm],tm).
sound(z,_,_).
sound(s(_),_,M) :- value(M) ; aborts(M).
sound(s(I),H,M) :- M = around(E,R), reduce(H,R,H',R'), N = around(E,R'), typable(H',N), sound(I,H',N).

#check "soundness" 10 : typable([],M) => sound(s(s(s(s(z)))),[],M).
