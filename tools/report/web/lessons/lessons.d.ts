// The documents of `fabricast lesson`; docs/lessons.md describes them.

declare module "*.css" {
  const text: string;
  export default text;
}

type Prose = { kind: "paragraph" | "steps" | "verbatim"; lines: string[] }[];

interface LessonTitle {
  name: string;
  number: number | null;
  title: string;
  summary: string;
}

interface Prediction {
  title: string;
  setting: Prose;
  question: string;
  choices: string[];
  correct: number;
  answer: string;
  explanation: Prose;
  claims: string[];
}

interface LessonColumn {
  name: string;
  title: string;
  labels: string[];
  numbers: number[];
}

interface LessonCase {
  labels: number[];
  command: string;
  values: number[];
  by_hand: (number | null)[];
  result: Result;
}

interface LessonPart extends Prediction {
  columns: LessonColumn[];
  measures: { title: string; unit: "number" | "percent" | "time" | "size" | "rate" | "gbits" | "flops" }[];
  cases: LessonCase[];
}

interface Exercise {
  task: Prose;
  commands: string[];
  answer?: Prose;
}

interface Lesson extends LessonTitle {
  seed: number;
  parts: LessonPart[];
  takeaway: Prose;
  exercises: Exercise[];
}

interface LessonKey extends LessonTitle {
  seed: number;
  parts: Prediction[];
  exercises: Exercise[];
}
