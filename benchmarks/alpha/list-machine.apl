% The list machine of Appel, Dockins and Leroy (JAR 49(3), 2012): a typed assembly language of nil and cons cells.
% A label is the place of a block in the program, and of its precondition in the program's typing.

nat : type.
z : nat.
s : nat -> nat.

datum : type.
null : datum.
pair : (datum,datum) -> datum.

code : type.
halt : code.
jump : nat -> code.
branch : (nat,nat,code) -> code.
head : (nat,nat,code) -> code.
tail : (nat,nat,code) -> code.
build : (nat,nat,nat,code) -> code.

ty : type.
nothing : ty.
any : ty -> ty.
some : ty -> ty.

pred apart(nat,nat).
apart(z,s(_)).
apart(s(_),z).
apart(s(I),s(J)) :- apart(I,J).

pred nth([A],nat,A).
nth([X|_],z,X).
nth([_|Xs],s(I),X) :- nth(Xs,I,X).

% The machine.

type store = [(nat,datum)].

pred load(store,nat,datum).
load([(V,D)|_],V,D).
load([(W,_)|R],V,D) :- apart(W,V), load(R,V,D).

pred save(store,nat,datum,store).
save([],V,D,[(V,D)]).
save([(V,_)|R],V,D,[(V,D)|R]).
save([(W,E)|R],V,D,[(W,E)|R']) :- apart(W,V), save(R,V,D,R').

pred step([code],store,code,store,code).
step(P,R,jump(L),R,C) :- nth(P,L,C).
step(P,R,branch(V,L,_),R,C) :- load(R,V,null), nth(P,L,C).
step(_,R,branch(V,_,C),R,C) :- load(R,V,pair(_,_)).
step(_,R,head(V,W,C),R',C) :- load(R,V,pair(D,_)), save(R,W,D,R').
step(_,R,tail(V,W,C),R',C) :- load(R,V,pair(_,D)), save(R,W,D,R').
step(_,R,build(U,V,W,C),R',C) :- load(R,U,D), load(R,V,E), save(R,W,pair(D,E),R').

% Some run gets stuck within so many steps.
pred sticks(nat,[code],store,code).
sticks(_,P,R,C) :- not(C = halt), not(step(P,R,C,_,_)).
sticks(s(I),P,R,C) :- step(P,R,C,R',C'), sticks(I,P,R',C').

% The types.

type env = [(nat,ty)].

pred subtype(ty,ty).
subtype(nothing,nothing).
subtype(nothing,any(_)).
subtype(any(S),any(T)) :- subtype(S,T).
subtype(some(S),any(T)) :- subtype(S,T).
subtype(some(S),some(T)) :- subtype(S,T).

func join(ty,ty) = ty.
join(nothing,nothing) = nothing.
join(nothing,any(T)) = any(T).
join(nothing,some(T)) = any(T).
join(any(S),nothing) = any(S).
join(some(S),nothing) = any(S).
join(any(S),any(T)) = any(join(S,T)).
join(any(S),some(T)) = any(join(S,T)).
join(some(S),any(T)) = any(join(S,T)).
join(some(S),some(T)) = some(join(S,T)).

pred has(env,nat,ty).
has([(V,T)|_],V,T).
has([(W,_)|G],V,T) :- apart(W,V), has(G,V,T).

pred meets(env,env).
meets(_,[]).
meets(G,[(V,T)|D]) :- has(G,V,S), subtype(S,T), meets(G,D).

pred element(ty,ty).
element(any(T),T).
element(some(T),T).

pred block([env],env,code).
block(_,_,halt).
block(Ds,G,jump(L)) :- nth(Ds,L,D), meets(G,D).
block(Ds,G,branch(V,L,C)) :- has(G,V,nothing), nth(Ds,L,D), meets(G,D), block(Ds,G,C).
block(Ds,G,branch(V,L,C)) :-
  has(G,V,S), element(S,T), nth(Ds,L,D), meets([(V,nothing)|G],D), block(Ds,[(V,some(T))|G],C).
block(Ds,G,head(V,W,C)) :- has(G,V,some(T)), block(Ds,[(W,T)|G],C).
block(Ds,G,tail(V,W,C)) :- has(G,V,some(T)), block(Ds,[(W,any(T))|G],C).
block(Ds,G,build(U,V,W,C)) :- has(G,U,S), has(G,V,T), any(E) = join(any(S),T), block(Ds,[(W,some(E))|G],C).

pred blocks([env],[env],[code]).
blocks(_,[],[]).
blocks(Ds,[G|Gs],[C|Cs]) :- block(Ds,G,C), blocks(Ds,Gs,Cs).

pred typed([code]).
typed(P) :- Ds = [[(z,nothing)]|_], blocks(Ds,Ds,P).

func twelve = nat.
twelve = s(s(s(s(s(s(s(s(s(s(s(s(z)))))))))))).

#check "safety" 12 : typed(P) => not(sticks(twelve,P,[(z,null)],jump(z))).
