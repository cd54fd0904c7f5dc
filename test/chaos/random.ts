import { hash } from "node:crypto"

export type Random = ReturnType<typeof makeRandom>

/** The same seed gives the same choices, on any machine. */
export function makeRandom(seed: string) {
  let draws = 0
  const fraction = () => hash("sha256", `${seed}/${draws++}`, "buffer").readUInt32BE() / 2 ** 32
  const between = (min: number, max: number) => min + Math.floor(fraction() * (max - min + 1))
  const pick = <A>(choices: ReadonlyArray<A>): A => choices[between(0, choices.length - 1)]!
  return {
    between,
    pick,
    chance: (share: number) => fraction() < share,
    weighted: <K extends string>(weights: Record<K, number>): K =>
      pick((Object.keys(weights) as K[]).flatMap((key) => Array<K>(weights[key]).fill(key))),
    /** Between `min` and `max` different choices. */
    some<A>(choices: ReadonlyArray<A>, min: number, max: number): A[] {
      const left = [...choices]
      return Array.from({ length: between(min, max) }, () => left.splice(between(0, left.length - 1), 1)[0]!)
    },
  }
}
