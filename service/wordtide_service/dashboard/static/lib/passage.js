// A segmented text whose boundaries a person moves. Offsets count code points.

const JOINABLE = /[\p{L}\p{N}·+#&._%-]/u;
const WORDLIKE = /\p{L}/u;

export class Passage {
  constructor(tokens) {
    this.characters = tokens.flatMap((token) => [...token.text]);
    /** jieba's tokens by where they begin and end. */
    this.original = new Map();
    this.cuts = [];
    let end = 0;
    for (const token of tokens) {
      const start = end;
      end += [...token.text].length;
      this.original.set(`${start}-${end}`, token);
      this.cuts.push(end);
    }
    this.boundaries = new Set(this.cuts);
  }

  /** Whether a word could run across this offset. */
  isMovable(offset) {
    const pair = [this.characters[offset - 1], this.characters[offset]];
    return pair.every((character) => character && JOINABLE.test(character));
  }

  /** Whether a token joins what jieba had apart, and is not just a piece of one of its tokens. */
  isJoined({ start, end }) {
    return this.cuts.some((offset) => start < offset && offset < end);
  }

  toggle(offset) {
    if (!this.boundaries.delete(offset)) this.boundaries.add(offset);
  }

  /** The tokens as they now are. One that jieba did not make has the origin "edited". */
  tokens() {
    let end = 0;
    return [...this.boundaries]
      .sort((a, b) => a - b)
      .map((boundary) => {
        const start = end;
        end = boundary;
        const text = this.characters.slice(start, end).join("");
        return {
          text,
          pos: "",
          origin: "edited",
          ...this.original.get(`${start}-${end}`),
          start,
          end,
        };
      });
  }

  /** The distinct tokens of this origin that could be words: two characters or more. */
  words(origin) {
    const fits = (token) => token.end - token.start > 1 && WORDLIKE.test(token.text);
    const found = this.tokens().filter((token) => token.origin === origin && fits(token));
    return [...new Map(found.map((token) => [token.text, token])).values()];
  }
}
