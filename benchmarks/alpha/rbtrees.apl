% Insertion into red-black trees (Okasaki, JFP 9(4), 1999).

nat : type.
z : nat.
s : nat -> nat.

colour : type.
red : colour.
black : colour.

tree : type.
leaf : tree.
node : (colour,tree,nat,tree) -> tree.

pred less(nat,nat).
less(z,s(_)).
less(s(I),s(J)) :- less(I,J).

pred dark(tree).
dark(leaf).
dark(node(black,_,_,_)).

pred inner(tree).
inner(node(_,_,_,_)).

% No red node has a red child, and each path meets so many black nodes.
pred height(tree,nat).
height(leaf,z).
height(node(red,L,_,R),H) :- dark(L), dark(R), height(L,H), height(R,H).
height(node(black,leaf,_,R),s(z)) :- height(R,z).
height(node(black,L,_,leaf),s(z)) :- inner(L), height(L,z).
height(node(black,L,_,R),s(H)) :- inner(L), inner(R), height(L,H), height(R,H).

% The keys rise, from the first number on, and the second is one more than the last of them.
pred ordered(tree,nat,nat).
ordered(leaf,I,I).
ordered(node(_,L,K,R),I,J) :- ordered(L,I,M), less(M,s(K)), ordered(R,s(K),J).

pred red_black(tree).
red_black(T) :- height(T,_), ordered(T,z,_).

pred rotation(tree,tree).
rotation(node(black,node(red,node(red,A,X,B),Y,C),Z,D),node(red,node(black,A,X,B),Y,node(black,C,Z,D))).
rotation(node(black,node(red,A,X,node(red,B,Y,C)),Z,D),node(red,node(black,A,X,B),Y,node(black,C,Z,D))).
rotation(node(black,A,X,node(red,node(red,B,Y,C),Z,D)),node(red,node(black,A,X,B),Y,node(black,C,Z,D))).
rotation(node(black,A,X,node(red,B,Y,node(red,C,Z,D))),node(red,node(black,A,X,B),Y,node(black,C,Z,D))).

func balance(tree) = tree.
balance(T) = U :- (rotation(T,R) -> U = R | U = T).

func sink(nat,tree) = tree.
sink(K,leaf) = node(red,leaf,K,leaf).
sink(K,node(C,L,K,R)) = node(C,L,K,R).
sink(K,node(C,L,X,R)) = T :- less(K,X), T = balance(node(C,sink(K,L),X,R)).
sink(K,node(C,L,X,R)) = T :- less(X,K), T = balance(node(C,L,X,sink(K,R))).

func insert(nat,tree) = tree.
insert(K,T) = node(black,L,X,R) :- node(_,L,X,R) = sink(K,T).

#check "insertion" 12 : red_black(T) => exists U. U = insert(K,T), red_black(U).
