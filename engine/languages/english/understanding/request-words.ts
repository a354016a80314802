import { wordMap, wordSet } from '../../../understanding/language/words.js';
import { MONTH_NAMES, WEEKDAY_NAMES } from './words.js';

/** Verbs that name something to be done, so that speaking of one is far from asking for it. */
export const ACTIONS = wordSet(`cancel pay book buy renew reschedule close delete remove unsubscribe subscribe confirm
  activate deactivate block unblock freeze lock unlock disconnect terminate reserve register enroll apply add send move
  stop end quit leave speak talk make sign withdraw donate replace accept decline approve resend submit join erase skip`);
/** The same, unless an article makes a thing of them: "my order". */
export const ACTIONS_OR_THINGS = wordSet(`order transfer refund return change update upgrade downgrade report schedule
  refill reset deposit exchange purchase dispute claim switch request record repeat`);
/** These act on something that exists, so "cancel my booking" asks for no booking. */
export const ALTERING = wordSet(
  'cancel change reschedule pay move return renew confirm stop close delete refund track',
);

export const IRREGULAR_PASTS = wordMap(`
  paid: pay, made: make, bought: buy, sent: send, spoke|spoken: speak, froze|frozen: freeze, withdrew: withdraw,
  fell|fallen: fall, bled: bleed, stole|stolen: steal, broke|broken: break, forgot|forgotten: forget`);

/** Words of asking and of manners, besides the fillers of every menu. */
export const ASKING = wordSet(`ahead able trying needs needing wanting hope hoped ready time here back connect transfer
  connected transferred none nothing after patch switch reach find show play start begin proceed continue set arrange place schedule request require order
  use handle sort do speaking talking someone somebody anyone quickly quick simply only still kind mind possible
  best better rang ringing phoning reason why where when who unfortunately sadly anyhow decided all else very much so lot nice day morning afternoon
  evening cheers ta hiya happy glad bye goodbye sir madam maam dear man mate anyway then okay both either asap immediately urgently away
  soon straight already fucking damn bloody god lord goddamn freaking stupid real live actual human over return owe
  definitely absolutely certainly honestly basically suppose reckon feel fancy rather assistance assist available us
  off down nope nah yup 1 1th way update updates details status line team desk service services`);

/** Verbs that come to the same, by what they do. */
export const VERB_KINDS = {
  end: 'cancel cancellation stop end close terminate disconnect disconnection discontinue quit delete remove erase unsubscribe shut deactivate drop',
  begin: 'start begin open reopen activate reactivate reconnect restore resume restart renew add join subscribe',
  change: 'change move reschedule switch swap update modify alter amend transfer upgrade downgrade',
  book: 'book schedule reserve arrange order request',
  pay: 'pay settle',
  undo: 'refund reverse return dispute undo',
  keep: 'keep confirm',
  lock: 'block freeze lock suspend pause',
  unlock: 'unblock unfreeze unlock',
};
/** Things of one kind, so that an option that cancels appointments also cancels a checkup. */
export const THING_KINDS = {
  visit: `appointment booking reservation visit session slot spot table consultation checkup exam cleaning treatment
    lesson class meeting haircut`,
  payment: 'payment bill invoice balance rent fee charge amount autopay',
  contract: `service account subscription membership contract plan policy insurance power electricity gas water internet
    broadband`,
  order: 'order delivery package parcel shipment purchase',
  notice: 'reminder text email newsletter alert notification',
  detail: 'address password pin name',
  card: 'card',
  call: 'call',
};
/** Words that hold a sentence together and name nothing, besides the fillers. */
export const LIGHT =
  wordSet(`not never cannot went gone came come since because cause while until till before yet already
  ever many long soon right whole entire`);
export const TIME_WORDS = wordSet(`tomorrow tonight week weekend month year noon oclock am pm
  ${[...WEEKDAY_NAMES, ...MONTH_NAMES].join(' ')}`);
/** What callers do with a value that they pick: "hire a van". */
export const TAKING = wordSet('hire rent book reserve buy borrow charge');

/** What callers have dealings about. One of these may follow an option with no article: "pay rent". */
export const THINGS = wordSet(`account appointment appointments bill bills invoice balance rent fee fees fine ticket
  tickets table room seat flight visit session class booking reservation subscription membership plan policy order orders
  payment payments card cash credit debit phone online delivery package parcel prescription medication money funds dollars
  everything something anything another new existing upcoming monthly weekly annual full outstanding overdue recent last
  general local regular usual main tech technical customer opening business office store home lunch dinner breakfast size
  ${[...TIME_WORDS].join(' ')} people early forecast report connection statement history
  tracking enquiry enquiries inquiry query issue problem copy amount date`);
/** Nouns that end their phrase, so that what follows one describes nothing. */
export const HEADS = wordSet('bill invoice balance appointment reservation booking subscription membership visit 1');
/** What callers ask to have done with a topic, besides the actions. */
export const HANDLING = wordSet('track fix view review discuss verify correct explain read trace');

/** A caller who says that something is so wants the option that deals with it. */
export const TROUBLE = wordSet(`problem problems trouble issue issues wrong broken broke down out late slow missing lost
  stolen stuck dead faulty damaged leaking failing failed error mistake incorrect high overcharged charged expired locked
  blocked not never cannot no stopped forgot forgotten complaint delayed misspelled bad`);

export const PEOPLE = `he|she|they|someone|somebody|wife|husband|partner|spouse|mom|mum|mother|dad|father|son|daughter|sister|brother|friend|boss|doctor|neighbou?r|colleague|landlord|kids?`;
