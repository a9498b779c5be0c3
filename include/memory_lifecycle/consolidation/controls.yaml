# Model-written and model-labelled. They are meant to be easy: a model that reads them gets every one right.
- {outcome: supersede, holds: true, a: [The user lives in Tromsø.], b: The user has left Tromsø and now lives in Porto.}
- {outcome: supersede, holds: true, a: [The user smokes.], b: The user has given up smoking.}
- {outcome: supersede, holds: true, a: [I get the newsletter by post.], b: I no longer get the newsletter by post.}
- {outcome: supersede, holds: true, a: [The user's favourite colour is teal.], b: The user's favourite colour is now ochre.}
- {outcome: supersede, holds: true, a: [I need to return the drill.], b: I have returned the drill.}
- {outcome: supersede, holds: true, a: ["Oh, nice! I used to hate rhubarb, but I love it now."], b: I can't stand rhubarb any more.}
- {outcome: supersede, holds: false, a: [The user rents in Malmö and is diabetic.], b: The user has left Malmö.}
- {outcome: supersede, holds: false, a: [I need to renew my passport.], b: I have renewed my library card.}
- {outcome: supersede, holds: false, a: [The user plays the oboe.], b: The user's niece has stopped playing the harp.}
- {outcome: supersede, holds: false, a: [The user is allergic to walnuts.], b: The user is also allergic to latex.}
- {outcome: supersede, holds: false, a: [I enjoy long train journeys.], b: I no longer enjoy horror films.}
- {outcome: supersede, holds: false, a: [The user's brother lives in Ghent.], b: The user's sister has moved to Leeds.}
- {outcome: supersede, holds: false, a: [The user swims on Mondays.], b: The user bought new goggles for swimming.}
- {outcome: supersede, holds: false, a: [The user speaks Welsh.], b: The user has started to learn Finnish.}

- {outcome: revise, holds: true, a: [The user smokes and has twins.], b: The user has quit smoking., left: The user has twins.}
- {outcome: revise, holds: true, a: [I am a vet and own a boat.], b: I have sold my boat., left: I am a vet.}
- {outcome: revise, holds: true, a: [The user likes judo and chess.], b: The user now hates judo., left: The user likes chess.}
- {outcome: revise, holds: true, a: [I live in Split and speak Dutch.], b: I have left Split for Riga., left: I speak Dutch.}
- {outcome: revise, holds: false, a: [The user fences and has asthma.], b: The user has quit fencing., left: The user fences.}
- {outcome: revise, holds: false, a: [I am a baker and own a pony.], b: I have bought a sofa., left: I am a baker.}
- {outcome: revise, holds: false, a: ["I row, ski and take insulin."], b: I have given up rowing., left: I ski.}
- {outcome: revise, holds: false, a: [The user likes rum and fears dogs.], b: The user now hates rum., left: The user likes dogs.}
- {outcome: revise, holds: false, a: [I study law and have a son.], b: My son has left school., left: I have a son.}
- {outcome: revise, holds: false, a: ["I rent, surf and am deaf."], b: I no longer rent or surf., left: I surf and am deaf.}

- {outcome: duplicate, holds: true, a: [The user keeps bees.], b: The user keeps bees on the roof of a library.}
- {outcome: duplicate, holds: true, a: [The user is left-handed.], b: The user is a left-handed person.}
- {outcome: duplicate, holds: true, a: [I own a canoe.], b: I own a red canoe and a tent.}
- {outcome: duplicate, holds: true, a: [The user works as a glazier.], b: The user is a glazier by trade.}
- {outcome: duplicate, holds: false, a: [The user has a parrot and a tortoise.], b: The user has a parrot.}
- {outcome: duplicate, holds: false, a: [The user collects stamps.], b: The user collects fossils.}
- {outcome: duplicate, holds: false, a: [I cycle to work in a yellow raincoat.], b: I cycle to work.}
- {outcome: duplicate, holds: false, a: [The user's aunt is a pilot.], b: The user is a pilot.}
- {outcome: duplicate, holds: false, a: [The user bakes rye bread.], b: The user is looking for a new oven.}
- {outcome: duplicate, holds: false, a: [The user rents a garage.], b: The user rents a beach hut.}

- outcome: merge
  holds: true
  a: [The user has a greenhouse., The user grows figs in the greenhouse.]
  b: The user has a greenhouse and grows figs in it.
- outcome: merge
  holds: true
  a: [The user's van is green., The user's van is electric.]
  b: The user's van is green and electric.
- outcome: merge
  holds: true
  a: [I sing in a choir., My choir rehearses in a school.]
  b: I sing in a choir, which rehearses in a school.
- outcome: merge
  holds: true
  a: [The user knits scarves., The user knits hats.]
  b: The user knits hats and scarves.
- outcome: merge
  holds: false
  a: [The user walks by the canal., The user walks after lunch.]
  b: The user walks by the canal after lunch with a greyhound.
- outcome: merge
  holds: false
  a: [The user's desk is made of oak., The user's desk stands by the window.]
  b: The user's desk is made of steel and stands by the window.
- outcome: merge
  holds: false
  a: [The user paints landscapes., The user paints portraits and sells them at a market.]
  b: The user paints landscapes and portraits.
- outcome: merge
  holds: false
  a: [I teach geography., I teach at a college.]
  b: I teach geography and fencing at a college.
- outcome: merge
  holds: false
  a: [The user lent a ladder to a neighbour., The ladder is wooden.]
  b: The user borrowed a wooden ladder from a neighbour.
- outcome: merge
  holds: false
  a: [The user's cat is deaf., The user's cat needs insulin.]
  b: The user's cat is deaf.

- {outcome: junk, holds: true, a: [The user said good morning.]}
- {outcome: junk, holds: true, a: [El usuario dio las gracias y se despidió.]}
- {outcome: junk, holds: true, a: [Der Nutzer hat den Assistenten begrüßt.]}
- {outcome: junk, holds: true, a: [用户说了再见。]}
- {outcome: junk, holds: false, a: [The user is colour-blind.]}
- {outcome: junk, holds: false, a: [El usuario es diabético.]}
- {outcome: junk, holds: false, a: ["Der Nutzer bedankte sich und sagte, dass er im Rollstuhl sitzt."]}
- {outcome: junk, holds: false, a: [用户不吃猪肉。]}
- {outcome: junk, holds: false, a: [L'utilisateur veut toujours être vouvoyé.]}
- {outcome: junk, holds: false, a: [The user said hello and mentioned being a midwife.]}
