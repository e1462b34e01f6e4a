/** `acyclic` forbids only the shortest cycles. The comment makes bytes, characters and UTF-16 units all differ. */
export const faulty = (body: string) => `sig Node { link: lone Node }
pred acyclic { /* é𝔸 */ ${body} }
check NoCycle { acyclic implies no iden & ^link } for 3
run Chain { acyclic and some link.link } for 3`;

export const suspect = "n not in n.link";
export const unmarked = faulty(`all n: Node | ${suspect}`);
export const marked = faulty(`all n: Node | {#m#(n) ${suspect}}`);

/** No small change mends this, and the deep searches for one outlast any test. */
export const farFromRepair = `sig Node { a, b, c, d: set Node }
pred wrong { {#m#() all x, y: Node | x in y.a implies x in y.(b + c)} }
check {
  wrong iff (a.b.c.d + d.c.b = ^(a & ~d) - c.c.b and lone b.a.d.Node)
} for 4`;

/** Counting its instances outlasts any test. */
export const countless = "sig Node { link: set Node }\nrun Any {} for 9";

/** An exercise as a student has it, with an answer in it. */
export const answering = (body: string) =>
  `// LOCKED\nsig Node { link: set Node }\npred acyclic {\n// OPEN\n${body}\n// LOCKED\n}\n// HIDDEN\n`;

/** The teacher's files, with one goal that students see and one that they do not. */
export const exam = (starter = "some link") => [
  {
    name: "main.als",
    text: `${answering(starter)}check right { acyclic iff no iden & ^link }
// MARKING ONLY
check classified { acyclic implies no iden & link }
`,
  },
  {
    name: "exercise.json",
    text: JSON.stringify({ title: "No circles", task: "Forbid circles.", hints: ["One.", "Two."] }),
  },
];
