//! The stones on a board, and the rows they form.

use crate::game::{Color, Goal, Lines, Rule};
use crate::grid::{Bits, Geometry, Lanes, Point, Set, Size, Symmetry, cells, with_lanes};
use crate::runtime::InvalidInput;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stones {
    sets: [Bits; 2],
    size: Size,
}

impl Stones {
    pub const fn new(size: Size) -> Self {
        Self { sets: [Bits::EMPTY; 2], size }
    }

    /// Reads the cells of a grid, row by row.
    pub fn from_grid(size: Size, grid: &[i8]) -> Result<Self, InvalidInput> {
        assert_eq!(grid.len(), size.area());
        let mut stones = Self::new(size);
        if with_lanes!(size, lanes => cells::read(lanes, grid, &mut stones.sets)) {
            return Ok(stones);
        }
        let bad =
            size.points().zip(grid.iter().copied()).find(|(_, cell)| !(-1..=1).contains(cell));
        Err(InvalidInput(match bad {
            Some((point, cell)) => format!(
                "cell {:?} holds {cell}; a cell must be 1 (black), -1 (white) or 0",
                size.row_col(point)
            ),
            None => "the grid was written to while it was being read".into(),
        }))
    }

    #[inline(always)]
    pub fn of_sets<L: Lanes>(lanes: L, color: Color, own: L::Set, opposing: L::Set) -> Self {
        let mut stones = Self::new(lanes.size());
        own.store(&mut stones.sets[color as usize]);
        opposing.store(&mut stones.sets[!color as usize]);
        stones
    }

    pub fn write_grid(&self, grid: &mut [i8]) {
        let signs = Color::ALL.map(|color| (self.of(color), color.sign() as u8));
        with_lanes!(self.size, lanes => cells::write_values(lanes, &signs, grid));
    }

    #[inline(always)]
    pub const fn size(&self) -> Size {
        self.size
    }

    #[inline(always)]
    pub const fn of(&self, color: Color) -> &Bits {
        &self.sets[color as usize]
    }

    /// Black's and White's.
    pub fn counts(&self) -> [usize; 2] {
        with_lanes!(self.size, _lanes => [self.sets[0].len(), self.sets[1].len()])
    }

    pub fn is_empty(&self) -> bool {
        self.sets.iter().all(Bits::is_empty)
    }

    pub fn color_at(&self, point: Point) -> Option<Color> {
        Color::ALL.into_iter().find(|&color| self.of(color).contains(point))
    }

    #[inline(always)]
    pub fn is_occupied(&self, point: Point) -> bool {
        self.sets[0].contains(point) | self.sets[1].contains(point)
    }

    /// `point` must be empty.
    #[inline(always)]
    pub fn place(&mut self, point: Point, color: Color) {
        self.sets[color as usize].insert(point);
    }

    /// [`Self::place`] with whole vectors: loading one just after storing a single word of it
    /// would stall the processor.
    #[inline(always)]
    pub fn place_in<L: Lanes>(&mut self, lanes: L, point: Point, color: Color) {
        let set = &mut self.sets[color as usize];
        (lanes.load(set) | lanes.only(point)).store(set);
    }

    pub fn transformed(&self, symmetry: Symmetry) -> Self {
        Self { sets: self.sets.map(|set| symmetry.apply_to_all(self.size, &set)), size: self.size }
    }

    /// These stones, with one of `color` on every empty point.
    pub fn filled(mut self, color: Color) -> Self {
        self.sets[color as usize] = self.sets[color as usize] | self.empty_points();
        self
    }

    pub fn remove(&mut self, point: Point) {
        self.sets.iter_mut().for_each(|set| set.remove(point));
    }

    #[inline(always)]
    pub fn empty<L: Lanes>(&self, lanes: L) -> L::Set {
        self.free_for(lanes, Color::Black) - lanes.load(self.of(Color::Black))
    }

    pub fn empty_points(&self) -> Bits {
        Geometry::of(self.size).points - self.sets[0] - self.sets[1]
    }

    /// The points that are empty or hold a stone of `color`.
    #[inline(always)]
    pub fn free_for<L: Lanes>(&self, lanes: L, color: Color) -> L::Set {
        lanes.load(&lanes.geometry().points) - lanes.load(self.of(!color))
    }

    /// Whether `color` has a row that meets `goal`.
    #[inline(always)]
    pub fn has_won<L: Lanes>(&self, lanes: L, goal: Goal, color: Color) -> bool {
        let own = lanes.load(self.of(color));
        let mut fives = lanes.none();
        for axis in &lanes.geometry().axes {
            let three = own & axis.next_in(lanes, own) & axis.second_in(lanes, own);
            fives = fives | three & axis.second_in(lanes, three);
        }
        // Five in a row is rare, so only then is the rule's fine print read.
        (fives.any() || goal.length() < 5)
            && (goal == Goal::at_least(5) || self.has_full_window(goal, color))
    }

    #[inline(never)]
    fn has_full_window(&self, goal: Goal, color: Color) -> bool {
        self.windows(goal, color, 0).is_some()
    }

    /// The colour that has a winning row.
    pub fn winner(&self, rule: Rule) -> Result<Option<Color>, InvalidInput> {
        let (black, white) = (Color::Black, Color::White);
        let won = with_lanes!(self.size, lanes => (
            self.has_won(lanes, rule.goal(black), black),
            self.has_won(lanes, rule.goal(white), white),
        ));
        match won {
            (true, true) => Err(InvalidInput("both colours have a winning row".into())),
            (black_won, white_won) => Ok(black_won.then_some(black).or(white_won.then_some(white))),
        }
    }

    /// For each direction, the starts of the windows that `color` wins by filling and that lack
    /// at most `gaps` (0 to 4) stones; `None` if there are none at all.
    pub fn windows(&self, goal: Goal, color: Color, gaps: usize) -> Option<[Bits; 4]> {
        with_lanes!(self.size, lanes => {
            let (own, opposing) = (lanes.load(self.of(color)), lanes.load(self.of(!color)));
            let mut starts = [lanes.none(); 4];
            for (axis, starts) in lanes.geometry().axes.iter().zip(&mut starts) {
                let lines = Lines::new(lanes, axis, own, self.free_for(lanes, color));
                let stretches = lines.stretches();
                let window = match goal.length() {
                    3 => stretches[3],
                    4 => stretches[4],
                    5 => stretches[5],
                    _ => stretches[6],
                };
                let nearly_full = match gaps {
                    0..3 => [window[0], window[1], window[2]][gaps],
                    _ => [window[3], window[4]][gaps - 3],
                };
                *starts = nearly_full - lines.dead_windows(axis, goal, opposing);
            }
            let [a, b, c, d] = starts;
            if (a | b | c | d).any() { Some([a.bits(), b.bits(), c.bits(), d.bits()]) } else { None }
        })
    }
}
