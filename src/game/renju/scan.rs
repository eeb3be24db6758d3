//! Finding fouls by shape for all points at once, and confirming double threes by recursion.

use arrayvec::ArrayVec;

use crate::game::{Color, Goal, Lines, Stones};
use crate::grid::{Axis, Lanes, Point, Set, in_two, unroll};

/// What a black stone would make on each empty point, judged by shape alone.
pub struct FoulScan<S> {
    pub overline: S,
    pub double_four: S,
    /// Two threes by shape, and no five or other foul.
    pub suspects: S,
    /// Threes by shape in three or more directions.
    triple_three: S,
    /// A four, a five or an overline.
    four_or_more: S,
    /// For each direction, the starts of the four points that two more stones, and no fewer,
    /// turn into a straight four.
    frames: [S; 4],
    /// For each direction, the points of those frames.
    threes: [S; 4],
}

impl<S: Set> FoulScan<S> {
    /// [`Self::new`] as one function that the rarer callers share.
    #[inline(always)]
    pub fn apart<L: Lanes<Set = S>>(lanes: L, stones: &Stones) -> Self {
        lanes.outlined(
            #[inline(always)]
            || Self::new(lanes, stones),
        )
    }

    #[inline(always)]
    pub fn new<L: Lanes<Set = S>>(lanes: L, stones: &Stones) -> Self {
        let own = lanes.load(stones.of(Color::Black));
        let free = stones.free_for(lanes, Color::Black);
        let none = lanes.none();
        let (mut too_long, mut five_or_more, mut four, mut double_four) = (none, none, none, none);
        let (mut fives, mut frames, mut threes) = ([none; 4], [none; 4], [none; 4]);
        unroll!(direction in [0, 1, 2, 3] {
            let axis = &lanes.geometry().axes[direction];
            let lines = Lines::new(lanes, axis, own, free);
            let stretches = lines.stretches();
            let dead = lines.dead_windows(axis, Goal::EXACTLY_FIVE, none);
            // A window that lacks one stone gives five, unless a black stone touches its end:
            //     . X X * X X .    five          X X X * X X .    overline
            //       [-------]                      [-------]
            fives[direction] = stretches[5][1] - dead;
            too_long = too_long | stretches[5][1] & dead;
            five_or_more = five_or_more | axis.cover(stretches[5][1], 5);

            let (once, twice) = fours_through(axis, stretches[5][2] - dead);
            double_four = double_four | twice | four & once;
            four = four | once;

            // A frame has two stones, an empty point at each end, and no black stone beyond those,
            // so that both ends of its straight four give exactly five:
            //     ? . X . X . . ?    where ? is anything but X
            //         [-----]
            let open_ends = (lines.free.behind[1] & lines.free.ahead[4])
                - (lines.own.behind[2] | lines.own.ahead[4] | dead);
            frames[direction] = open_ends & (stretches[4][2] - stretches[4][1]);
            threes[direction] = axis.cover(frames[direction], 4);
        });
        let [a, b, c, d] = threes;
        let empty = free - own;
        let mut overline = none;
        if too_long.any() {
            overline = empty & five_or_more;
            unroll!(direction in [0, 1, 2, 3] {
                overline = overline - lanes.geometry().axes[direction].cover(fives[direction], 5);
            });
        }
        Self {
            overline,
            double_four: empty & (double_four - five_or_more),
            suspects: empty & (in_two(threes) - five_or_more - double_four),
            triple_three: a & b & (c | d) | c & d & (a | b),
            four_or_more: four | five_or_more,
            frames,
            threes,
        }
    }

    /// The suspects with two threes that nothing could make false. Most are such, and finding them
    /// all at once is quicker than asking about each.
    #[inline(always)]
    pub fn certain_double_threes<L: Lanes<Set = S>>(&self, lanes: L, stones: &Stones) -> S {
        let risky = (self.four_or_more | self.triple_three) - lanes.load(stones.of(Color::Black));
        let mut threes = self.threes;
        unroll!(direction in [0, 1, 2, 3] {
            let axis = &lanes.geometry().axes[direction];
            let two = risky | risky.lower(axis.step);
            threes[direction] = axis.cover(self.frames[direction] - two - two.lower(2 * axis.step), 4);
        });
        self.suspects & in_two(threes)
    }

    /// Whether a stone on the suspect `point` makes two real threes.
    ///
    /// Each level of the recursion adds a stone, so it ends, but it can wander far before it does.
    /// A short proof nearly always exists, so the depth allowed grows until there is an answer.
    #[inline(always)]
    pub fn is_double_three<L: Lanes<Set = S>>(
        &self,
        lanes: L,
        stones: &Stones,
        point: Point,
        scans: &mut u64,
    ) -> bool {
        let mut depth = 0;
        loop {
            if let Some(verdict) = self.has_two_real_threes(lanes, stones, point, depth, scans) {
                return verdict;
            }
            depth += 1;
        }
    }

    /// `None` if that takes more than `depth` levels of recursion to tell.
    #[inline(always)]
    fn has_two_real_threes<L: Lanes<Set = S>>(
        &self,
        lanes: L,
        stones: &Stones,
        point: Point,
        depth: u32,
        scans: &mut u64,
    ) -> Option<bool> {
        let (mut real, mut doubtful) = (0, ArrayVec::<_, 4>::new());
        for direction in 0..4 {
            if self.threes[direction].contains(point) {
                // The stone on `point` changes only this line through an extension, from a three
                // to a straight four. Its other three lines are as scanned.
                let mut extensions = self.extensions(lanes, stones, point, direction);
                extensions.retain(|&mut extension| !self.four_or_more.contains(extension));
                if extensions.iter().any(|&extension| !self.triple_three.contains(extension)) {
                    real += 1;
                } else if !extensions.is_empty() {
                    doubtful.push(extensions);
                }
            }
        }
        let mut possible = real + doubtful.len();
        for extensions in &doubtful {
            if real >= 2 || possible < 2 || depth == 0 {
                break;
            }
            match has_playable_extension(lanes, stones, point, extensions, depth - 1, scans) {
                Some(true) => real += 1,
                Some(false) => possible -= 1,
                None => {}
            }
        }
        (real >= 2 || possible < 2).then_some(real >= 2)
    }

    /// The points that turn the three which a stone on `point` makes into a straight four.
    #[inline(always)]
    fn extensions<L: Lanes<Set = S>>(
        &self,
        lanes: L,
        stones: &Stones,
        point: Point,
        direction: usize,
    ) -> ArrayVec<Point, 4> {
        let (axis, mut extensions) = (&lanes.geometry().axes[direction], ArrayVec::new());
        for back in 0..4 {
            let Some(start) = point.index().checked_sub(back * axis.step as usize) else {
                break;
            };
            let start = Point::new(start);
            if self.frames[direction].contains(start) {
                let is_gap =
                    |&other: &Point| other != point && !stones.of(Color::Black).contains(other);
                extensions.extend(axis.stretch(start, 4).find(is_gap));
            }
        }
        extensions
    }
}

/// The recursion: whether one of `extensions` is no double three once a stone is on `placed`.
#[cold]
fn has_playable_extension<L: Lanes>(
    lanes: L,
    stones: &Stones,
    placed: Point,
    extensions: &[Point],
    depth: u32,
    scans: &mut u64,
) -> Option<bool> {
    *scans += 1;
    let mut stones = *stones;
    stones.place(placed, Color::Black);
    lanes.outlined(
        #[inline(always)]
        || {
            let (scan, mut verdict) = (FoulScan::apart(lanes, &stones), Some(false));
            for &extension in extensions {
                match scan.has_two_real_threes(lanes, &stones, extension, depth, scans) {
                    Some(false) => return Some(true),
                    Some(true) => {}
                    None => verdict = None,
                }
            }
            verdict
        },
    )
}

/// The points in at least one of the windows at `starts`, and those in two that are different
/// fours. Neighbouring windows are the two ends of one straight four.
///
/// ```text
/// . X X * X .    one four        X . X * X . X    two fours
/// [-------]                      [-------]
///   [-------]                        [-------]
/// ```
#[inline(always)]
fn fours_through<S: Set>(axis: &Axis, starts: S) -> (S, S) {
    let (first, second, third) = (starts, starts.raise(axis.step), starts.raise(2 * axis.step));
    let (fourth, fifth) = (third.raise(axis.step), third.raise(2 * axis.step));
    let twice = first & (third | fourth | fifth) | second & (fourth | fifth) | third & fifth;
    (first | second | third | fourth | fifth, twice)
}
