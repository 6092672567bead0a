use serde::Deserialize;

/// Points joined by straight lines, and flat beyond the ends.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>")]
pub(crate) struct Curve(Vec<(f64, f64)>);

impl TryFrom<Vec<(f64, f64)>> for Curve {
    type Error = String;

    fn try_from(mut points: Vec<(f64, f64)>) -> Result<Self, String> {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        match points.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(format!("the curve has two points at {}", pair[0].0)),
            None if points.is_empty() => Err("a curve needs at least one point".into()),
            None => Ok(Self(points)),
        }
    }
}

impl Curve {
    pub fn at(&self, x: f64) -> f64 {
        let (before, after) = self.0.split_at(self.0.partition_point(|point| point.0 <= x));
        match (before.last(), after.first()) {
            (Some(&(x0, y0)), Some(&(x1, y1))) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            (Some(&(_, y)), None) | (None, Some(&(_, y))) => y,
            (None, None) => 0.0,
        }
    }
}
