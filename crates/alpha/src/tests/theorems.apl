% Each check is named for its truth: a false one has a counterexample, and a true one is proved in every case.

#use "list.apl".
id : name_type. tid : name_type. tm : type. nat : type. ty : type.
c : tm. var : id -> tm. app : (tm,tm) -> tm. lam : id\tm -> tm.
z : nat. s : nat -> nat. tv : tid -> ty. all : tid\ty -> ty.
pred even(nat). even(z). even(s(s(N))) :- even(N).
func sub(tm,id,tm) = tm.
sub(c,_,_) = c. sub(var(X),X,N) = N. sub(var(Y),X,_) = var(Y) :- X # Y.
sub(app(A,B),X,N) = app(sub(A,X,N),sub(B,X,N)).
sub(lam(y\M),X,N) = lam(y\sub(M,X,N)) :- y # (X,N).
pred ins(int,[int],[int]).
ins(X,[],[X]).
ins(X,[Y|T],R) :- (X <= Y -> R = [X,Y|T] | ins(X,T,S), R = [Y|S]).
pred sort([int],[int]). sort([],[]). sort([X|T],S) :- sort(T,U), ins(X,U,S).
pred sorted([int]). sorted([]). sorted([_]). sorted([X,Y|T]) :- X <= Y, sorted([Y|T]).
pred strict([int]). strict([]). strict([_]). strict([X,Y|T]) :- X < Y, strict([Y|T]).
func mx(int,int) = int. mx(X,Y) = X :- X >= Y, !. mx(_,Y) = Y.
func len([A]) = int. len([]) = 0. len([_|T]) = K :- K is len(T) + 1.
func total([int]) = int. total([]) = 0. total([X|T]) = K :- K is X + total(T).
pred fact(int,int). fact(0,1). fact(N,F) :- N > 0, M is N - 1, fact(M,G), F is N * G.
pred vowel(char). vowel('a'). vowel('e'). vowel('i').
pred shout(char,char). shout('q','q') :- !. shout(_,'!').
pred isid(id). isid(_). pred istm(tm). istm(_). pred isty(ty). isty(_).
pred str(string). str(_).
pred dbl(int,int). dbl(X,Y) :- Y is 2 * X.
pred ev(int). ev(Y) :- dbl(_,Y).
pred le(nat,nat). le(X,Z) :- le(X,Y), le(Y,Z). le(X,X). le(X,s(X)).
func rem(id,[id]) = [id]. rem(_,[]) = []. rem(X,[X|T]) = T :- !. rem(X,[Y|T]) = [Y|rem(X,T)].
pred safe(int,int,int). safe(I,J,K) :- (J = 0 -> K = 0 | K is div I J).
pred binds(tm,id). binds(lam(x\var(Y)),Y).

#check "false: fresh" 4 : x # M => x # sub(M,y,N).
#check "true: fresh" 4 : x # M, x # N => x # sub(M,y,N).
#check "false: fresh var" 3 : istm(M) => X # M.
#check "false: names eq" 2 : isid(A), isid(B) => A = B.
#check "false: names apart" 2 : isid(A), isid(B) => A # B.
#check "false: names not" 2 : isid(A), isid(B) => not(A = B).
#check "false: apart trans" 2 : isid(A), isid(B), isid(C), A # B, B # C => A # C.
#check "true: apart sym" 2 : isid(A), isid(B), A # B => B # A.
#check "true: names dec" 2 : isid(A), isid(B) => A # B ; A = B.
#check "false: three names" 2 : isid(A), isid(B), isid(C) => A = B ; B = C ; A = C.
#check "true: sorts" 3 : istm(M), isty(T) => x # M ; x # T.
#check "true: sorts2" 3 : isid(A), isty(T) => A # T.
#check "false: sort2" 3 : isty(T) => x # T.
#check "false: abs" 3 : lam(a\M) = lam(b\M).
#check "true: abs" 3 : a # M, b # M => lam(a\M) = lam(b\M).
#check "true: swap" 4 : b # M => lam(a\M) = lam(b\(a~b)M).
#check "false: swap" 4 : lam(a\M) = lam(b\(a~b)M).
#check "false: swapid" 3 : istm(M) => (a~b)M = M.
#check "true: swapswap" 3 : istm(M) => (a~b)(a~b)M = M.
#check "false: conc" 3 : istm(lam(B)) => new x. new y. B@x = B@y.
#check "true: conc" 4 : istm(lam(B)) => new x. x\(B@x) = B.
#check "true: new" 3 : istm(M) => new x. x # M.
#check "false: new" 3 : new x. forall M. istm(M) => x # M.
#check "false: sub comm" 3 : sub(sub(M,x,N),y,P) = sub(sub(M,y,P),x,N).
#check "false: poly" 3 : List.append(A,B,C) => List.append(B,A,C).
#check "false: neq hyp" 3 : isid(A), not(A = B) => false.
#check "false: not hyp" 4 : not(even(N)) => N = s(z).
#check "true: not hyp" 6 : not(even(N)) => even(s(N)).
#check "false: int neq" 2 : not(X = Y) => X < Y.
#check "false: neq_int" 2 : neq_int(X,Y) => X < Y.
#check "false: lt" 1 : N < 2.
#check "false: lit" 1 : N < 1000.
#check "false: sq" 1 : N * N < 500.
#check "true: sq" 1 : N * N >= 0.
#check "false: neg" 1 : N >= 0.
#check "false: big" 2 : X > 100, Y > 100, Z > 100 => X + Y + Z > 310.
#check "true: trans" 1 : X < Y, Y < Z => X < Z.
#check "false: mod" 2 : K is mod N 2 => K = 0 ; K = 1.
#check "false: div" 2 : K is div I J => I is K * J.
#check "true: div" 1 : not(J = 0), K is div I J, R is mod I J => I is (K * J) + R.
#check "true: safe" 1 : I >= 0, J >= 0, safe(I,J,K) => K <= I.
#check "true: sort" 5 : sort(L,S) => sorted(S).
#check "false: sort strict" 8 : sort(L,S) => strict(S).
#check "false: sort id" 8 : sort(L,S) => S = L.
#check "false: four" 6 : strict(L) => len(L) < 4.
#check "true: max" 1 : mx(X,Y) >= X.
#check "false: max" 2 : mx(X,Y) = X.
#check "true: max comm" 1 : mx(X,Y) = mx(Y,X).
#check "false: total" 4 : total(L) >= 0.
#check "true: total" 4 : List.append(A,B,C) => total(C) is total(A) + total(B).
#check "true: fact" 1 : N >= 0 => exists F. fact(N,F), F > 0.
#check "false: fact" 6 : fact(N,F) => F <= N * N + 1.
#check "false: mem" 4 : List.mem(X,[1,2|L]) => X < 3.
#check "false: vowel" 2 : vowel(C).
#check "false: vowel2" 2 : not(vowel(C)) => C = 'b'.
#check "false: shout" 2 : shout(C,D) => D = '!'.
#check "false: str" 4 : str(S), List.reverse(S,R) => S = R.
#check "false: str lit" 6 : str(S) => not(S = "hello").
#check "false: ev" 3 : ev(Y) => Y < 5.
#check "true: le" 4 : gen_nat(N) => le(z,N).
#check "false: rem" 5 : isid(X) => not(List.mem(X,rem(X,L))).
#check "false: bool" 2 : B is (P && Q) => B = P.
#check "false: subst" 3 : R is M{var(y)/var(x)}, istm(M) => R = M.
#check "true: denial" 5 : even(N), even(s(N)) => fail.
#check "true: under a binder" 3 : X # lam(B), B = x\var(Y) => X # Y ; Y = x.
#check "true: a clause's name is not chosen" 3 : binds(M,Y) => M = lam(v\var(Y)) ; Y = v.
