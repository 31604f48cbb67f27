(* The steps for domains and effects. Only one domain at a time takes steps, so the shadows need no
   lock. Others may run beside it, but they only hold its values, allocate and collect. *)
open Steps

let show = Host.show

(* Steps within steps could otherwise use up the runtime's domains. *)
let with_domains step o =
  if !Slots.company >= 2 then show "skip: there are domains enough"
  else begin
    incr Slots.company;
    step o;
    decr Slots.company
  end

let elsewhere f = Domain.join (Domain.spawn f)

(* What those steps allocate is left in an orphaned heap. *)
let in_domain take_steps o =
  let count = 1 + (o.x land 7) in
  show "take %d steps in a new domain" count;
  elsewhere (fun () -> take_steps count);
  show "that domain has ended"

(* The continuation that was suspended last, for rivals to hold. *)
let suspended = Atomic.make (Obj.repr 0)

(* Keeps copying the slots to its own roots and remembered set, so that it races for their young
   values in each minor collection. It never looks into them. *)
let rival ~started ~stop ~action () =
  let held = Host.major_block 0 (Slots.count + 1) in
  let hold () =
    Array.iteri (Obj.set_field held) Slots.reals;
    Obj.set_field held Slots.count (Atomic.get suspended)
  in
  Semaphore.Counting.release started;
  let rounds = ref 0 in
  while not (Atomic.get stop) do
    hold ();
    incr rounds;
    if !rounds mod 4 = 0 && !rounds <= 8 then action ();
    (* There may be fewer cores than domains. *)
    Host.yield ()
  done

let rival_actions =
  [|
    ("nothing more", ignore);
    ("Gc.minor", Gc.minor);
    ("Gc.major_slice", fun () -> ignore (Gc.major_slice 0));
    ("Gc.compact", Gc.compact);
  |]

let among_rivals take_steps o =
  let count = 1 + (o.x land 15) and rivals = 1 + (o.source mod 3) in
  let name, action = rival_actions.(o.y mod Array.length rival_actions) in
  show "take %d steps while %d domains hold the slots and do %s" count rivals name;
  let started = Semaphore.Counting.make 0 and stop = Atomic.make false in
  let domains = List.init rivals (fun _ -> Domain.spawn (rival ~started ~stop ~action)) in
  List.iter (fun _ -> Semaphore.Counting.acquire started) domains;
  take_steps count;
  Atomic.set stop true;
  List.iter Domain.join domains;
  show "those domains have ended"

type _ Effect.t += Suspend : unit Effect.t

(* Runs [f] until it performs Suspend, and returns what resumes it. *)
let suspend (f : unit -> unit) : unit -> unit =
  let resume = ref ignore in
  let effc (type a) (performed : a Effect.t) =
    match performed with
    | Suspend ->
        Some
          (fun (k : (a, unit) Effect.Deep.continuation) ->
            Atomic.set suspended (Obj.repr k);
            resume := fun () -> Effect.Deep.continue k ())
    | _ -> None
  in
  Effect.Deep.try_with f () { effc };
  !resume

(* Takes the value out of its slot, to the stack of a suspended fiber. The stack of another holds
   that one's continuation, and so on to [depth]. Returns what puts the value back. *)
let rec hide slot depth =
  suspend (fun () ->
      let restore =
        if depth > 0 then hide slot (depth - 1)
        else
          let real = Slots.reals.(slot) in
          Slots.reals.(slot) <- Obj.repr 0;
          fun () -> Slots.reals.(slot) <- real
      in
      Effect.perform Suspend;
      restore ())

let collections =
  [|
    ("Gc.minor", Gc.minor);
    ("Gc.major_slice", fun () -> ignore (Gc.major_slice 0));
    ("Gc.major", Gc.major);
    ("Gc.compact", Gc.compact);
  |]

let from_fiber ~resume o =
  let depth = o.x land 7 and name, collect = collections.(o.y mod Array.length collections) in
  show "%s with slot %d under %d continuations" name o.target (depth + 1);
  let restore = hide o.target depth in
  collect ();
  resume restore

let resume_elsewhere restore =
  show "resume them in a new domain";
  elsewhere restore

(* [take_steps n] takes the input's next n steps. See Steps.all about the order. *)
let all take_steps =
  [|
    then_verify (with_domains (in_domain take_steps));
    then_verify (with_domains (among_rivals take_steps));
    then_verify (from_fiber ~resume:(fun restore -> restore ()));
    then_verify (with_domains (from_fiber ~resume:resume_elsewhere));
  |]
