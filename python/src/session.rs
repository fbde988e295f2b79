//! Runs one library call on threads of its own, while the calling thread waits without the GIL.
//!
//! All Python code stays on the calling thread: it shows the progress, sees Ctrl-C, and runs the user's
//! claims for the workers. So no worker ever waits for the GIL, a claim can make calls of its own, and a
//! forked process inherits no thread pool.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use ictd::claim::Failure;
use ictd::control::{Control, Event, Message};
use ictd::{Error, ErrorKind};
use pyo3::prelude::*;

pyo3::import_exception!(ictd._errors, InputError);
pyo3::import_exception!(ictd._errors, InternalError);
pyo3::import_exception!(ictd._errors, LimitError);
pyo3::import_exception!(ictd._errors, RangeError);
pyo3::import_exception!(ictd._errors, UndecidedError);

/// How often the calling thread looks for signals and shows the progress.
const TICK: Duration = Duration::from_millis(50);
/// How long a cancelled call is waited for. One that is inside a long step ends later, unseen.
const GRACE: Duration = Duration::from_secs(1);
/// That of a program's main thread.
const STACK_BYTES: usize = 8 << 20;

/// Python work for the calling thread. Its error ends the call.
type PythonCall = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

enum Post {
    Call(PythonCall),
    /// A method of the monitor, and its text.
    Message(&'static str, String),
    Done,
}

/// One call. `monitor` is an `ictd._monitor.Monitor`.
pub struct Session<'a, 'py> {
    monitor: &'a Bound<'py, PyAny>,
    caller: Caller,
    inbox: Receiver<Post>,
}

/// A worker's way to the calling thread.
#[derive(Clone)]
pub struct Caller(Sender<Post>);

impl Caller {
    /// Runs `call` on the calling thread, and waits for it.
    pub fn ask<T: Send + 'static>(
        &self,
        call: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static,
    ) -> Result<T, Error> {
        let (answer, answered) = channel();
        _ = self.0.send(Post::Call(Box::new(move |py| call(py).map(|value| _ = answer.send(value)))));
        answered.recv().map_err(|_| Error::new(ErrorKind::Cancelled, "the computation was cancelled"))
    }
}

/// [`Session::run`], for a job that needs no Python.
pub fn run<T: Send + 'static>(
    monitor: &Bound<'_, PyAny>,
    job: impl FnOnce(&Control) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    Session::new(monitor).run(job)
}

impl<'a, 'py> Session<'a, 'py> {
    pub fn new(monitor: &'a Bound<'py, PyAny>) -> Self {
        let (sender, inbox) = channel();
        Self { monitor, caller: Caller(sender), inbox }
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The result of `job`, or the exception for its failure, its panic or an interruption.
    pub fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(&Control) -> Result<T, Failure> + Send + 'static,
    ) -> PyResult<T> {
        let (py, (sender, receiver)) = (self.monitor.py(), channel());
        self.serve(Box::new(move |control| {
            _ = sender.send(catch_unwind(AssertUnwindSafe(|| job(control))))
        }))?;
        match receiver.try_recv() {
            Ok(Ok(result)) => result.map_err(|failure| exception(py, &failure)),
            _ => Err(InternalError::new_err("this is a bug in ictd; the details are on the standard error")),
        }
    }

    fn serve(self, job: Box<dyn FnOnce(&Control) + Send>) -> PyResult<()> {
        let Self { monitor, caller: Caller(sender), mut inbox } = self;
        let (py, progress) = (monitor.py(), Arc::new(Mutex::new(None)));
        let control = listening(sender.clone(), progress.clone());
        let threads = rayon::ThreadPoolBuilder::new().num_threads(monitor.getattr("threads")?.extract()?);
        let pool = threads.stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| LimitError::new_err(format!("{error}; use fewer `threads`")))?;
        let shared = control.clone();
        pool.spawn(move || {
            job(&shared);
            _ = sender.send(Post::Done);
        });

        let mut shown = Instant::now();
        let mut is_done_after_next = || -> PyResult<bool> {
            match next(py, &mut inbox) {
                Some(Post::Done) => return Ok(true),
                Some(Post::Call(call)) => call(py)?,
                Some(Post::Message(method, text)) => _ = monitor.call_method1(method, (text,))?,
                None => {}
            }
            if shown.elapsed() >= TICK {
                shown = Instant::now();
                let latest = progress.lock().unwrap_or_else(PoisonError::into_inner).clone();
                latest.map(|latest| monitor.call_method1("progress", latest)).transpose()?;
            }
            py.check_signals().map(|()| false)
        };
        let ended = std::iter::repeat_with(&mut is_done_after_next).find(|done| !matches!(done, Ok(false)));
        if let Some(Err(_)) = ended {
            control.cancel();
            let start = Instant::now();
            while start.elapsed() < GRACE && !matches!(next(py, &mut inbox), Some(Post::Done)) {}
        }
        monitor.call_method0("close")?;
        ended.transpose().map(drop)
    }
}

fn next(py: Python<'_>, inbox: &mut Receiver<Post>) -> Option<Post> {
    py.detach(move || inbox.recv_timeout(TICK).ok())
}

fn listening(sender: Sender<Post>, progress: Arc<Mutex<Option<(String, usize, usize)>>>) -> Control {
    Control::listening(move |event| match event {
        Event::Progress { stage, done, total } => {
            *progress.lock().unwrap_or_else(PoisonError::into_inner) = Some((stage.into(), done, total));
        }
        Event::Note(message) => _ = sender.send(Post::Message("note", spelled(message))),
        Event::Warning(message) => _ = sender.send(Post::Message("warn", spelled(message))),
        _ => {}
    })
}

/// The message, with its options as keyword arguments.
pub fn spelled(message: &Message) -> String {
    message.spelled(|name, value| {
        let name = if name == "from" { "from_".into() } else { name.replace('-', "_") };
        let Some(value) = value else { return format!("`{name}`") };
        match value.split_once("..").and_then(|(first, last)| Some((first, last.parse::<usize>().ok()? + 1)))
        {
            Some((first, end)) => format!("`{name}=range({first}, {end})`"),
            None if value.parse::<usize>().is_ok() => format!("`{name}={value}`"),
            None => format!("`{name}=\"{value}\"`"),
        }
    })
}

/// The exception of the error's kind.
pub fn raise(error: Error) -> PyErr {
    let message = spelled(error.message());
    match error.kind() {
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::Limit => LimitError::new_err(message),
        ErrorKind::Overflow => RangeError::new_err(message),
        ErrorKind::Undecided => UndecidedError::new_err(message),
        _ => InternalError::new_err(message),
    }
}

/// The inverse of [`raise`], for the kinds that a stronger arithmetic may cure.
fn as_error(py: Python<'_>, raised: &PyErr) -> Option<Error> {
    let kind = if raised.is_instance_of::<UndecidedError>(py) {
        ErrorKind::Undecided
    } else if raised.is_instance_of::<LimitError>(py) {
        ErrorKind::Limit
    } else if raised.is_instance_of::<RangeError>(py) {
        ErrorKind::Overflow
    } else {
        return None;
    };
    Some(Error::new(kind, raised.value(py).to_string()))
}

/// An exception of a claim. One that a stronger arithmetic cannot cure is carried through the library as it is.
pub fn failure(py: Python<'_>, raised: PyErr) -> Failure {
    as_error(py, &raised).map_or_else(|| Failure::custom(raised), Failure::from)
}

/// Hands the library an exception that a stronger arithmetic may cure. Any other ends the call.
pub fn curable<T>(py: Python<'_>, result: PyResult<T>) -> PyResult<Result<T, Error>> {
    result.map(Ok).or_else(|raised| as_error(py, &raised).map(Err).ok_or(raised))
}

fn exception(py: Python<'_>, failure: &Failure) -> PyErr {
    let own = failure.cause().and_then(|cause| cause.downcast_ref::<PyErr>());
    own.map_or_else(|| raise(failure.clone().into_error()), |own| own.clone_ref(py))
}
