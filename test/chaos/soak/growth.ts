/**
 * The soak's rule. The first third of the samples is warm-up. A figure has grown if its lowest value in the last third
 * is above its lowest in the middle third by more than an allowance. Garbage and idle connections raise the peaks, and
 * only what is never let go raises the floor.
 */
import type { Sample } from "./sample.ts"

const LEAST_SAMPLES = 15

const ALLOWANCES: Record<keyof Sample, (floor: number) => number> = {
  residentMB: (floor) => floor * 0.1,
  heapMB: (floor) => floor * 0.1,
  descriptors: () => 5,
  // A counter's series appears when its outcome first occurs, which for a rare conflict can be late.
  series: () => 10,
}

export interface Growth {
  readonly figure: keyof Sample
  readonly before: number
  readonly after: number
  readonly limit: number
  readonly grew: boolean
}

export function judgeGrowth(samples: ReadonlyArray<Sample>): Growth[] {
  if (samples.length < LEAST_SAMPLES)
    throw new Error(`${samples.length} samples are too few: ${LEAST_SAMPLES} are needed`)
  const third = Math.floor(samples.length / 3)
  const [middle, last] = [samples.slice(-2 * third, -third), samples.slice(-third)]
  return (Object.keys(ALLOWANCES) as Array<keyof Sample>).map((figure) => {
    const floorOf = (part: ReadonlyArray<Sample>) => Math.min(...part.map((sample) => sample[figure]))
    const [before, after] = [floorOf(middle), floorOf(last)]
    const limit = before + ALLOWANCES[figure](before)
    return { figure, before, after, limit, grew: after > limit }
  })
}
