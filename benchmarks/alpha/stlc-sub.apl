% The calculus of stlc.apl with numbered variables, so that substitution has to rename by itself.

id : type.
z : id.
s : id -> id.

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
lam : (id,ty,tm) -> tm.
app : (tm,tm) -> tm.
lit : int -> tm.
con : constant -> tm.

pred apart(id,id).
apart(z,s(_)).
apart(s(_),z).
apart(s(X),s(Y)) :- apart(X,Y).

func greater(id,id) = id.
greater(z,Y) = Y.
greater(s(X),z) = s(X).
greater(s(X),s(Y)) = s(greater(X,Y)).

% A variable beyond all those of a term.
func beyond(tm) = id.
beyond(var(X)) = s(X).
beyond(lam(X,_,M)) = greater(s(X),beyond(M)).
beyond(app(F,A)) = greater(beyond(F),beyond(A)).
beyond(lit(_)) = z.
beyond(con(_)) = z.

% rename(M,X,Y) has Y for each free X.
func rename(tm,id,id) = tm.
rename(var(X),X,Y) = var(Y).
rename(var(Z),X,_) = var(Z) :- apart(Z,X).
rename(lam(X,T,M),X,_) = lam(X,T,M).
rename(lam(Z,T,M),X,Y) = lam(Z,T,N) :- apart(Z,X), N = rename(M,X,Y).
rename(app(F,A),X,Y) = app(rename(F,X,Y),rename(A,X,Y)).
rename(lit(I),_,_) = lit(I).
rename(con(C),_,_) = con(C).

func put(tm,id,tm) = tm.
put(var(X),X,V) = V.
put(var(Y),X,_) = var(Y) :- apart(Y,X).
put(lam(X,T,M),X,_) = lam(X,T,M).
put(lam(Y,T,M),X,V) = lam(Z,T,N) :-
  apart(Y,X), Z = greater(greater(s(X),beyond(V)),beyond(M)), N = put(rename(M,Y,Z),X,V).
put(app(F,A),X,V) = app(put(F,X,V),put(A,X,V)).
put(lit(I),_,_) = lit(I).
put(con(C),_,_) = con(C).

pred signature(constant,ty).
signature(add,arrow(number,arrow(number,number))).
signature(empty,numbers).
signature(prepend,arrow(number,arrow(numbers,numbers))).
signature(first,arrow(numbers,number)).
signature(rest,arrow(numbers,numbers)).

pred lookup([(id,ty)],id,ty).
lookup([(X,T)|_],X,T).
lookup([(Y,_)|G],X,T) :- apart(X,Y), lookup(G,X,T).

pred typeof([(id,ty)],tm,ty).
typeof(G,var(X),T) :- lookup(G,X,T).
typeof(G,lam(X,S,M),arrow(S,T)) :- typeof([(X,S)|G],M,T).
typeof(G,app(F,A),T) :- typeof(G,F,arrow(S,T)), typeof(G,A,S).
typeof(_,lit(_),number).
typeof(_,con(C),T) :- signature(C,T).

pred value(tm).
value(lam(_,_,_)).
value(lit(_)).
value(con(_)).
value(app(con(add),V)) :- value(V).
value(app(con(prepend),V)) :- value(V).
value(app(app(con(prepend),V),W)) :- value(V), value(W).

#context around : tm = app(around,_) ; app(value,around).

pred reduce(tm,tm).
reduce(app(lam(X,_,M),V),N) :- value(V), N = put(M,X,V).
reduce(app(app(con(add),lit(I)),lit(J)),lit(K)) :- K is I + J.
reduce(app(con(first),app(app(con(prepend),V),W)),V) :- value(V), value(W).
reduce(app(con(rest),app(app(con(prepend),V),W)),W) :- value(V), value(W).

pred step(tm,tm).
step(M,N) :- M = around(E,R), reduce(R,R'), N = around(E,R').

pred aborts(tm).
aborts(around(_,app(con(first),con(empty)))).
aborts(around(_,app(con(rest),con(empty)))).

% Contracts every redex whose argument is a value, under binders too.
func develop(tm) = tm.
develop(var(X)) = var(X).
develop(lam(X,T,M)) = lam(X,T,develop(M)).
develop(app(F,A)) = N :- (F = lam(X,_,M), value(A) -> N = put(develop(M),X,develop(A)) | N = app(develop(F),develop(A))).
develop(lit(I)) = lit(I).
develop(con(C)) = con(C).

% The integer that a term computes, if it computes one.
func result(tm) = [int].
result(M) = R :- (step(M,N) -> R = result(N) | (M = lit(I) -> R = [I] | R = [])).

#check "preservation" 8 : typeof([],M,T), step(M,N) => typeof([],N,T).
#check "progress" 8 : typeof([],M,_) => value(M) ; aborts(M) ; exists N. step(M,N).
#check "development" 7 : typeof([],M,T) => exists N. N = develop(M), typeof([],N,T), result(M) = result(N).
